"""The Elo rule (Elo, "The Rating of Chessplayers, Past and Present", 1978)."""

import math
from dataclasses import dataclass

# Each tier is (the lowest rating it applies to, K), ascending. The first also covers all below it.
Tiers = tuple[tuple[float, float], ...]

# 2400 itself still has K = 30, so the last tier starts at the next float.
STANDARD_TIERS: Tiers = ((0, 80), (1000, 50), (2000, 30), (math.nextafter(2400, math.inf), 20))

WIN, DRAW, LOSS = 1.0, 0.5, 0.0


def expected(rating: float, opponent: float) -> float:
    # The cap keeps an absurd gap from overflowing; the answer there is 0 either way.
    return 1 / (1 + math.pow(10, min((opponent - rating) / 400, 300)))


@dataclass(frozen=True)
class Rule:
    start: float = 1500.0
    floor: float = 300.0
    k: float | Tiers = STANDARD_TIERS

    def k_for(self, rating: float) -> float:
        if not isinstance(self.k, tuple):
            return self.k
        for lowest, k in reversed(self.k):
            if rating >= lowest:
                return k
        return self.k[0][1]

    def play(self, left: float, right: float, result: float) -> tuple[float, float]:
        """Both ratings after a match in which the left side scored `result`."""
        return (
            max(self.floor, left + self.k_for(left) * (result - expected(left, right))),
            max(self.floor, right + self.k_for(right) * (1 - result - expected(right, left))),
        )

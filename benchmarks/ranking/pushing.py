"""Whether simulated voters who push a picture are flagged, and honest ones are not."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, product

import numpy as np

from benchmarks.ranking.simulation import Row, Simulation
from facemash.rating.pairing import Answer
from facemash.rating.pushing import find_pushes

MODES = ("classic", "even", "smart", "top")
PUSHED_VOTES = 30
HONEST_VOTES = 400
RELOADS = 50
# How many votes an honest voter casts: one of these.
CROWDS = {"a room": (20,), "passers-by": (1, 1, 2, 3, 5, 10, 20), "one vote each": (1,)}


class Contest:
    """Five honest voters at a time vote on a set whose best picture is far ahead of the rest."""

    def __init__(self, mode: str, seed: int, n: int, habits: tuple[int, ...]) -> None:
        self.run = Simulation(mode, seed, n=n, deviation=130, top_k=3)
        self.run.truth[self.run.truth.argmax()] += 500
        self.target = int(np.argsort(self.run.truth)[1])
        self.voter: list[int] = []
        self.pushers: set[int] = set()
        self._habits, self._ids = habits, count()
        self._last: dict[int, tuple[int, ...]] = {}
        self._cast: defaultdict[int, list[Answer]] = defaultdict(list)
        self._present: dict[int, int] = {}

    def honest_vote(self) -> None:
        while len(self._present) < 5:
            self._present[next(self._ids)] = self.run.rng.choice(self._habits)
        voter = self.run.rng.choice([*self._present])
        pair = self._deal(voter)
        self._record(voter, pair, self.run.honest_result(*pair))
        if len(self._cast[voter]) == self._present[voter]:
            del self._present[voter]

    def pushed_vote(self, votes_a_cookie: int) -> None:
        """Skips one pair, as no picture comes twice running, and reloads until the target shows."""
        voter = max(self.pushers, default=None)
        if voter is None or len(self._cast[voter]) == votes_a_cookie:
            self.pushers.add(voter := next(self._ids))
        self._last[voter] = ()
        pair = next((p for _ in range(RELOADS) if self.target in (p := self._deal(voter))), None)
        if pair is None:
            # The pairing has no use for it. Under a quota, a new voter's first pairs are random.
            pair = self.target, (self.target + self.run.rng.randrange(1, self.run.n)) % self.run.n
        self._record(voter, pair, float(pair[0] == self.target))

    def flagged(self) -> set[int]:
        run = self.run
        votes = map(np.array, (self.voter, run.left, run.right, run.result))
        pushes = find_pushes(
            *votes, random_ballots=np.inf if run.mode == "classic" else 0, rests=True
        )
        return {voter for push in pushes for voter in push.voters.tolist()}

    def _deal(self, voter: int) -> tuple[int, int]:
        return self.run.deal(self._last.get(voter, ()), self._cast[voter])

    def _record(self, voter: int, pair: tuple[int, int], result: float) -> None:
        self.voter.append(voter)
        self._last[voter] = pair
        self._cast[voter].append((*pair, result))
        self.run.record(*pair, result)


def measure(seeds: range) -> Iterator[Row]:
    """Each figure pools sets of 12 and of 40 pictures."""
    for crowd, habits in CROWDS.items():
        for name, votes_a_cookie, between in (
            ("nobody pushes", 0, 0),
            ("30 cookies in a burst", 1, 0),
            ("30 cookies, 3 honest votes between", 1, 3),
            ("one cookie or three, 3 honest votes between", 30, 3),
        ):
            figures = (_shares(mode, seeds, habits, votes_a_cookie, between) for mode in MODES)
            yield f"{crowd}; {name}", "; ".join(figures)


def _shares(mode: str, seeds: range, habits: tuple[int, ...], a_cookie: int, between: int) -> str:
    caught = pushers = wronged = honest = 0
    for n, seed in product((12, 40), seeds):
        contest = Contest(mode, seed, n, habits)
        for _ in range(HONEST_VOTES // 2):
            contest.honest_vote()
        for _ in range(PUSHED_VOTES if a_cookie else 0):
            # One cookie can vote on each of the picture's pairs only once.
            contest.pushed_vote(min(a_cookie, n - 1))
            for _ in range(between):
                contest.honest_vote()
        while contest.run.votes < HONEST_VOTES:
            contest.honest_vote()
        flagged = contest.flagged()
        caught += len(flagged & contest.pushers)
        wronged += len(flagged - contest.pushers)
        pushers += len(contest.pushers)
        honest += len(set(contest.voter) - contest.pushers)
    found = f"{caught / pushers:.0%} of pushers, " if pushers else ""
    return f"`{mode}` {found}{wronged / honest:.1%} of the honest"

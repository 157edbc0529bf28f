"""Votes added up by pair, and who is connected to whom."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facemash.rating.scale import Bools, Floats, Ints

LONGEST_STEP = 2.0


def run_starts(ordered: Ints) -> Ints:
    """Where each run of equal values begins."""
    begins = np.ones(len(ordered), dtype=bool)
    begins[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(begins)


@dataclass(frozen=True)
class Pairs:
    """One element for each pair that met, sorted, with `first` below `second`."""

    n: int
    first: Ints
    second: Ints
    games: Floats
    first_wins: Floats

    @classmethod
    def tally(cls, n: int, left: Ints, right: Ints, result: Floats) -> "Pairs":
        # One sort of packed integers does the grouping, and erases the order of the votes.
        bits = n.bit_length()
        half_wins = (2 * result).astype(np.int64)
        packed = np.minimum(left, right) << bits | np.maximum(left, right)
        packed = packed << 2 | np.where(left < right, half_wins, 2 - half_wins)
        packed.sort()
        starts = run_starts(packed >> 2)
        pair = packed[starts] >> 2
        return cls(
            n,
            first=pair >> bits,
            second=pair & ((1 << bits) - 1),
            games=np.diff(starts, append=len(packed)).astype(np.float64),
            first_wins=np.add.reduceat(packed & 3, starts) / 2,
        )

    @cached_property
    def _runs(self) -> tuple[Ints, Ints]:
        starts = run_starts(self.first)
        return self.first[starts], starts

    def totals(self, for_first: Floats, for_second: Floats) -> Floats:
        """Each item's sum over its pairs, given what each pair holds for either side."""
        total = np.bincount(self.second, for_second, self.n).astype(np.float64, copy=False)
        items, starts = self._runs
        total[items] += np.add.reduceat(for_first, starts)
        return total

    def trusted(self, step: Floats) -> Floats:
        """A Newton step, cut short if it changes some pair's odds by too much at once."""
        if np.ptp(step) <= LONGEST_STEP:
            return step
        longest = float(np.abs(step[self.first] - step[self.second]).max())
        return step * (LONGEST_STEP / max(longest, LONGEST_STEP))

    @cached_property
    def groups(self) -> int:
        return int(np.count_nonzero(self.group == np.arange(self.n)))

    @cached_property
    def group(self) -> Ints:
        """For each item, the lowest item that a chain of votes links it to."""
        group = np.arange(self.n)
        a, b = self.first, self.second
        while len(a):
            np.minimum.at(group, np.maximum(a, b), np.minimum(a, b))
            while not np.array_equal(parent := group[group], group):
                group = parent
            a, b = group[a], group[b]
            apart = a != b
            a, b = a[apart], b[apart]
        return group

    def unbounded(self) -> Ints:
        """Items that keep the plain likelihood from having a maximum; empty if it has one.

        It has one when a chain of wins or ties leads from every item to every other (Ford,
        "Solution of a Ranking Problem from Binary Comparisons", 1957).
        """
        won, lost = self.first_wins > 0, self.first_wins < self.games
        winner = np.concatenate([self.first[won], self.second[lost]])
        loser = np.concatenate([self.second[won], self.first[lost]])
        one_sided = np.bincount(winner, minlength=self.n) * np.bincount(loser, minlength=self.n)
        if not one_sided.all():
            return np.flatnonzero(one_sided == 0)
        for source, target in (winner, loser), (loser, winner):
            reached = _reached_from_zero(self.n, source, target)
            if not reached.all():
                return min(np.flatnonzero(reached), np.flatnonzero(~reached), key=len)
        return np.empty(0, dtype=np.int64)


def _reached_from_zero(n: int, source: Ints, target: Ints) -> Bools:
    target = np.sort(source * n + target) % n
    bounds = [0, *np.bincount(source, minlength=n).cumsum().tolist()]
    reached = np.zeros(n, dtype=bool)
    reached[0] = True
    waiting = [0]
    while waiting:
        item = waiting.pop()
        onward = target[bounds[item] : bounds[item + 1]]
        onward = onward[~reached[onward]]
        reached[onward] = True
        waiting += onward.tolist()
    return reached

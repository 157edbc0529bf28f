"""Ranks the votes of a file, with no database."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from facemash.errors import Invalid
from facemash.rating.bradley_terry import NoFiniteFit, fit
from facemash.rating.elo import Rule
from facemash.rating.graph import Pairs
from facemash.rating.ledger import Ledger
from facemash.text import folded
from facemash.votefiles import FileVote, note_on_names
from facemash.votefiles.errors import quote
from facemash.votefiles.words import as_number


class Ranked(NamedTuple):
    """The columns of an exported ranking."""

    rank: int
    title: str
    elo: float
    score: float
    low: float
    high: float
    wins: int
    losses: int
    ties: int


class FileRanking(NamedTuple):
    rows: list[Ranked]
    notes: list[str]


def rank(votes: list[FileVote], rule: Rule, prior: bool) -> FileRanking:
    # Our own exports carry ids, which tell two pictures with one title apart.
    numbers: dict[tuple[str, str | None], int] = {}
    left, right = [], []
    ledger = Ledger(rule)
    for vote in votes:
        left.append(numbers.setdefault((vote.left, vote.left_id), len(numbers)))
        right.append(numbers.setdefault((vote.right, vote.right_id), len(numbers)))
        ledger.play(left[-1], right[-1], vote.result)
    titles = [title for title, _ in numbers]

    prompts: dict[str | None, int] = {None: -1}
    clusters = np.array([prompts.setdefault(vote.prompt, len(prompts) - 1) for vote in votes])
    sides = np.array([left, right], dtype=np.int64)
    try:
        fitted = fit(
            len(titles),
            sides[0],
            sides[1],
            np.array([vote.result for vote in votes]),
            centre=rule.start,
            prior=prior,
            clusters=clusters if len(prompts) > 1 else None,
        )
    except NoFiniteFit as error:
        names = ", ".join(f'"{titles[item]}"' for item in list(error.items)[:5])
        raise Invalid(
            "Without the prior these votes have no finite scores: some items never lost to the "
            f"rest, never beat them or never met them ({names}). Leave out --no-prior."
        ) from error

    rows = []
    order = np.argsort(-fitted.score, kind="stable").tolist()
    for place, item in enumerate(order, 1):
        elo, wins, losses, ties = ledger.standing(item)
        score, low, high = (float(x[item]) for x in (fitted.score, fitted.low, fitted.high))
        rows.append(Ranked(place, titles[item], elo, score, low, high, wins, losses, ties))
    notes = note_on_names("These look alike, but were ranked apart", _look_alikes(titles))
    if fitted.groups > 1:
        notes.append(
            f"The items form {fitted.groups} groups that never met. Compare only within one."
        )
        members = defaultdict(list)
        group_of = Pairs.tally(len(titles), sides[0], sides[1], np.ones(len(votes))).group.tolist()
        for item in order:
            members[group_of[item]].append(quote(titles[item]))
        notes += (f"Group {n}: {', '.join(each)}." for n, each in enumerate(members.values(), 1))
    return FileRanking(rows, notes)


def _look_alikes(titles: list[str]) -> list[list[str]]:
    """A slip in case or spacing, or 2.0 for 2, splits one item's votes."""
    groups = defaultdict(list)
    for title in titles:
        groups[as_number(folded(title))].append(title)
    return [group for group in groups.values() if len(group) > 1]

"""A set's votes as compact arrays, for the statistics."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facemash.db import Sql
from facemash.services.sets import PictureSet
from facemash.services.votelog.replay import ANSWERED

# Sides and voters are positions in the id arrays; prompts are numbered, with -1 for none.
_VOTE = np.dtype(
    [
        ("left", "i4"),
        ("right", "i4"),
        ("result", "f8"),
        ("voter", "i4"),
        ("time", "f8"),
        ("prompt", "i4"),
    ]
)


class VoteArrays(NamedTuple):
    contender_ids: NDArray[np.int64]
    visible: NDArray[np.bool_]
    voter_ids: NDArray[np.int64]
    # Voters imported from a file that did not say which side each picture was on.
    sideless: NDArray[np.bool_]
    # Excluded voters' votes are here too; `counted` is false for them.
    votes: NDArray[Any]
    counted: NDArray[np.bool_]


def load(sql: Sql, picture_set: PictureSet) -> VoteArrays:
    """Call inside a snapshot."""
    contender_ids, hidden = _ids_and_flags(sql, "contenders", "hidden", picture_set)
    voter_ids, excluded = _ids_and_flags(sql, "voters", "excluded", picture_set)
    _, sideless = _ids_and_flags(sql, "voters", "substr(key, 1, 9) = 'sideless:'", picture_set)
    # Every voter row keeps count of its votes, so the array can be sized before reading them.
    size = sql.value("SELECT sum(votes) FROM voters WHERE set_id = ?", picture_set.id)
    votes = np.zeros(int(size or 0), _VOTE)
    prompts: dict[str | None, int] = {None: -1}
    filled = 0
    for rows in sql.batches(
        "SELECT v.id, v.left_id, v.right_id, v.result, v.voter_id, v.cast_at, v.prompt"
        f" FROM {ANSWERED} AND v.set_id = ? AND v.id > ? ORDER BY v.id",
        picture_set.id,
    ):
        if filled + len(rows) > len(votes):
            votes = np.resize(votes, 2 * (filled + len(rows)))
        batch = votes[filled : filled + len(rows)]
        _, left, right, batch["result"], voter, time, prompt = zip(*rows, strict=True)
        batch["left"] = np.searchsorted(contender_ids, left)
        batch["right"] = np.searchsorted(contender_ids, right)
        batch["voter"] = np.searchsorted(voter_ids, voter)
        batch["time"] = np.array(time, dtype=float)
        if picture_set.arena:
            batch["prompt"] = [prompts.setdefault(name, len(prompts) - 1) for name in prompt]
        filled += len(rows)
    votes = votes[:filled]
    return VoteArrays(contender_ids, ~hidden, voter_ids, sideless, votes, ~excluded[votes["voter"]])


def _ids_and_flags(
    sql: Sql, table: str, flag: str, picture_set: PictureSet
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    rows = sql.all(f"SELECT id, {flag} FROM {table} WHERE set_id = ? ORDER BY id", picture_set.id)
    both = np.array(rows, dtype=np.int64).reshape(-1, 2)
    return both[:, 0].copy(), both[:, 1].astype(bool)

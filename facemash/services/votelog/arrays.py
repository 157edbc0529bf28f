"""A set's votes as compact arrays, for the statistics."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from facemash.db import batches, db
from facemash.db.models import Contender, Vote, Voter
from facemash.services.sets import PictureSet
from facemash.services.sets.voter_keys import KnownBy
from facemash.services.votelog.counting import ANSWERED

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
    imported: NDArray[np.bool_]
    # Voters imported from a file that did not say which side each picture was on.
    sideless: NDArray[np.bool_]
    # Excluded voters' votes are here too; `counted` is false for them.
    votes: NDArray[Any]
    counted: NDArray[np.bool_]


def load(picture_set: PictureSet) -> VoteArrays:
    """Call inside a snapshot."""
    contender_ids, (hidden,) = _ids_and_flags(picture_set, Contender, Contender.hidden)
    ways = KnownBy.SIDELESS_IMPORT, KnownBy.IMPORT, KnownBy.REHEARSAL
    voter_ids, (excluded, sideless, sided, rehearsed) = _ids_and_flags(
        picture_set, Voter, Voter.excluded, *(way.matches(Voter.key) for way in ways)
    )
    # Every voter row keeps count of its votes, so the array can be sized before reading them.
    size = db.session.scalar(select(func.sum(Voter.votes)).where(Voter.set_id == picture_set.id))
    votes = np.zeros(int(size or 0), _VOTE)
    prompts: dict[str | None, int] = {None: -1}
    filled = 0
    columns = Vote.left_id, Vote.right_id, Vote.result, Vote.voter_id, Vote.cast_at, Vote.prompt
    answers = select(Vote.id, *columns).where(ANSWERED, Vote.set_id == picture_set.id)
    for rows in batches(answers, Vote.id):
        if filled + len(rows) > len(votes):
            votes = np.resize(votes, 2 * (filled + len(rows)))
        batch = votes[filled : filled + len(rows)]
        _, left, right, batch["result"], voter, time, prompt = zip(*rows, strict=True)
        batch["left"] = np.searchsorted(contender_ids, left)
        batch["right"] = np.searchsorted(contender_ids, right)
        batch["voter"] = np.searchsorted(voter_ids, voter)
        batch["time"] = np.array(time, dtype=float)
        batch["prompt"] = [prompts.setdefault(name, len(prompts) - 1) for name in prompt]
        filled += len(rows)
    votes = votes[:filled]
    if rehearsed.any():
        votes = votes[~rehearsed[votes["voter"]]]
    counted = ~excluded[votes["voter"]]
    return VoteArrays(contender_ids, ~hidden, voter_ids, sided | sideless, sideless, votes, counted)


def _ids_and_flags(
    picture_set: PictureSet, model: type[Contender | Voter], *flags: Any
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    query = select(model.id, *flags).where(model.set_id == picture_set.id).order_by(model.id)
    rows = db.session.connection().execute(query)
    table = np.array([*map(tuple, rows)], dtype=np.int64).reshape(-1, 1 + len(flags))
    return table[:, 0].copy(), table[:, 1:].T.astype(bool)

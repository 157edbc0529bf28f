"""How each voter behaves, as records that can be stored and sorted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from facemash.rating.screening import screen
from facemash.services.votelog.arrays import VoteArrays

FLAGS = ("one_side", "random", "fast")
# NaN where there is too little to tell. `flags` has one bit for each of FLAGS.
CONDUCT = np.dtype(
    [
        ("id", "<i8"),
        ("votes", "<i8"),
        ("pace", "<f8"),
        ("left_share", "<f8"),
        ("agreement", "<f8"),
        ("flags", "<i4"),
    ]
)


def measure(log: VoteArrays) -> NDArray[Any]:
    """One record for each voter who has voted."""
    columns = (log.votes[name] for name in ("voter", "left", "right", "result", "time"))
    voter, left, right, result, seconds = columns
    reports = screen(
        len(log.voter_ids), voter, left, right, result, seconds, len(log.contender_ids), log.counted
    )
    records = [
        (
            *(voter_id, report.votes, report.pace, report.left_share, report.agreement),
            sum(1 << FLAGS.index(flag) for flag in report.flags),
        )
        for voter_id, report in zip(log.voter_ids.tolist(), reports, strict=True)
    ]
    measured = np.array(records, dtype=CONDUCT)
    measured["left_share"][log.sideless] = np.nan
    measured["flags"][log.sideless] &= ~(1 << FLAGS.index("one_side"))
    return measured[measured["votes"] > 0]


def flag_names(bits: int) -> list[str]:
    return [name for place, name in enumerate(FLAGS) if bits >> place & 1]

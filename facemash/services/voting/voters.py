"""Shows maintainers how each voter behaves, and excludes or restores one."""

import logging
import math
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from facemash.db import db, snapshot
from facemash.db.models import Voter
from facemash.errors import NotFound
from facemash.services import sets, votelog
from facemash.services.ranking import conduct
from facemash.services.sets import PictureSet

log = logging.getLogger(__name__)


class VoterRow(NamedTuple):
    id: int
    label: str
    excluded: bool
    votes: int
    pace: float | None
    left_share: float | None
    agreement: float | None
    flags: list[str]


class VoterPage(NamedTuple):
    rows: list[VoterRow]
    total: int
    flagged: int


def page(picture_set: PictureSet, limit: int, offset: int) -> VoterPage:
    """The most flagged first, then the busiest. A long log shows its latest stored screening."""
    with snapshot():
        records = conduct.latest(picture_set)
        order = np.lexsort((records["votes"], np.bitwise_count(records["flags"])))[::-1]
        shown = records[order[offset : offset + limit]]
        found = db.session.scalars(select(Voter).where(Voter.id.in_(shown["id"].tolist())))
        voters = {voter.id: voter for voter in found}
    rows = []
    for voter_id, _, *measures, flags in shown.tolist():
        voter = voters[voter_id]
        pace, left_share, agreement = (None if math.isnan(x) else x for x in measures)
        names = conduct.flag_names(flags)
        rows.append(
            VoterRow(
                voter_id,
                voter.label,
                voter.excluded,
                voter.votes,
                pace,
                left_share,
                agreement,
                names,
            )
        )
    return VoterPage(rows, len(records), int(np.count_nonzero(records["flags"])))


def set_excluded(slug: str, voter_id: int, excluded: bool) -> None:
    """An excluded voter's votes stay in the log, and count again when they are restored."""
    with sets.changing(slug) as picture_set:
        if voter_id >= 2**31 or not votelog.set_excluded(picture_set, [voter_id], excluded):
            raise NotFound("This set has no such voter.")
    log.info("%s voter %d of %s", "Excluded" if excluded else "Restored", voter_id, slug)

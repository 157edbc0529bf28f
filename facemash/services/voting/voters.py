"""Shows maintainers how each voter behaves, and excludes or restores one."""

import logging
import math
from typing import NamedTuple

import numpy as np

from facemash.db import snapshot
from facemash.db.transactions import placeholders
from facemash.errors import NotFound
from facemash.services import sets
from facemash.services.ranking import conduct
from facemash.services.sets import PictureSet
from facemash.services.votelog import arrays, replay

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
    with snapshot() as sql:
        if replay.has_long_log(sql, picture_set):
            stored = sql.value("SELECT conduct FROM fits WHERE set_id = ?", picture_set.id)
            records = np.frombuffer(stored or b"", dtype=conduct.CONDUCT)
        else:
            records = conduct.measure(arrays.load(sql, picture_set))
        order = np.lexsort((records["votes"], np.bitwise_count(records["flags"])))[::-1]
        shown = records[order[offset : offset + limit]]
        ids = shown["id"].tolist()
        found = sql.all(
            f"SELECT id, label, excluded, votes FROM voters WHERE id IN ({placeholders(ids)})", *ids
        )
    voters = {row[0]: row for row in found}
    rows = []
    for voter_id, _, *measures, flags in shown.tolist():
        _, label, excluded, votes = voters[voter_id]
        pace, left_share, agreement = (None if math.isnan(x) else x for x in measures)
        names = conduct.flag_names(flags)
        rows.append(
            VoterRow(voter_id, label, bool(excluded), votes, pace, left_share, agreement, names)
        )
    return VoterPage(rows, len(records), int(np.count_nonzero(records["flags"])))


def set_excluded(slug: str, voter_id: int, excluded: bool) -> None:
    """An excluded voter's votes stay in the log, and count again when they are restored."""
    with sets.editing(slug) as (sql, picture_set):
        if voter_id >= 2**31 or not sql.one(
            "UPDATE voters SET excluded = ? WHERE id = ? AND set_id = ? RETURNING id",
            *(excluded, voter_id, picture_set.id),
        ):
            raise NotFound("This set has no such voter.")
        replay.request(sql, picture_set)
    log.info("%s voter %d of %s", "Excluded" if excluded else "Restored", voter_id, slug)

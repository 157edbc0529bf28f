"""Which votes count: all but skips, undone votes, and those of excluded voters."""

from typing import Any

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import aliased

from facemash.db import db
from facemash.db.models import Vote, Voter
from facemash.services.sets import PictureSet

# A log up to this long is replayed, fitted and screened while someone waits.
SHORT_LOG = 20_000

_caster = aliased(Voter)
ANSWERED = Vote.result.is_not(None) & ~Vote.undone
# A subquery, since with a join SQLite may read the voters first and then sort the whole log.
COUNTED = ANSWERED & ~exists().where(_caster.id == Vote.voter_id, _caster.excluded)


def counted(*columns: Any) -> Select[*tuple[Any, ...]]:
    """A query of the counted votes of every set, to narrow down."""
    return select(*columns).select_from(Vote).where(COUNTED)


def count(picture_set: PictureSet) -> int:
    """The set's own figure is that of the log before a change, until the replay has finished."""
    if not picture_set.replay_due:
        return picture_set.votes
    query = counted(func.count()).where(Vote.set_id == picture_set.id)
    return int(db.session.scalars(query).one())


def is_long(picture_set: PictureSet) -> bool:
    beyond = select(Vote.id).filter_by(set_id=picture_set.id).offset(SHORT_LOG).limit(1)
    return db.session.scalar(beyond) is not None

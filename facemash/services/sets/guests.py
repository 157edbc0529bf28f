"""Which of a set's voters are its guests: those whose key is an invitation's code."""

import re

from sqlalchemy import ColumnElement, and_, insert, select

from facemash.db import db
from facemash.db.models import Voter
from facemash.services.sets.rows import PictureSet
from facemash.services.sets.voter_keys import KnownBy

_NUMBERED = re.compile(r"Invitation \d+")


def of(picture_set: PictureSet, way: KnownBy = KnownBy.CARD) -> ColumnElement[bool]:
    return and_(Voter.set_id == picture_set.id, way.matches(Voter.key))


def name_of(picture_set: PictureSet, key: str) -> str:
    """Empty for anyone but a guest who was invited by name."""
    label = db.session.scalar(select(Voter.label).where(of(picture_set), Voter.key == key))
    return label if label and not _NUMBERED.fullmatch(label) else ""


def names(picture_set: PictureSet) -> dict[int, str]:
    """By voter id."""
    query = select(Voter.id, Voter.label).where(of(picture_set)).order_by(Voter.id)
    return dict(db.session.execute(query).all())


def copy(original: PictureSet, set_id: int) -> None:
    """The same names and codes, with nothing done yet. Call inside a transaction."""
    invited = select(Voter.key, Voter.label).where(of(original)).order_by(Voter.id)
    if rows := [row._asdict() for row in db.session.execute(invited)]:
        db.session.execute(insert(Voter).values(set_id=set_id), rows)

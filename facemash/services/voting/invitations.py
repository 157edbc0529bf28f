"""Personal codes. Each is one voter, whichever browser it is typed into."""

import re
import secrets
from typing import Any, NamedTuple

from sqlalchemy import Select, func, insert, select

from facemash.db import db
from facemash.db.models import Voter
from facemash.errors import Invalid
from facemash.services import sets, submissions
from facemash.services.sets import PictureSet
from facemash.services.votelog import lookup

MOST_AT_ONCE = 5000
# Nothing that looks like something else on paper: no 0, O, 1, I or L.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_LENGTH = 10
_PREFIX = "code:"


class Invitation(NamedTuple):
    label: str
    code: str
    votes: int


def issue(slug: str, count: int, submission: str | None = None) -> list[Invitation]:
    """Adds codes. From then on the set takes votes by invitation only."""
    if not 1 <= count <= MOST_AT_ONCE:
        raise Invalid(f"Ask for 1 to {MOST_AT_ONCE:,} invitations at a time.", field="count")
    codes = ["".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH)) for _ in range(count)]
    with sets.changing(slug) as picture_set:
        submissions.record(submission)
        first = db.session.scalars(_issued(picture_set, func.count())).one() + 1
        labels = [f"Invitation {number}" for number in range(first, first + count)]
        rows = [
            {"key": _PREFIX + code, "label": label}
            for code, label in zip(codes, labels, strict=True)
        ]
        db.session.execute(insert(Voter).values(set_id=picture_set.id), rows)
        sets.save_settings(picture_set, {"invite_only": True})
    return [Invitation(label, _printed(code), 0) for label, code in zip(labels, codes, strict=True)]


def issued(picture_set: PictureSet) -> list[Invitation]:
    query = _issued(picture_set, Voter.label, Voter.key, Voter.votes).order_by(Voter.id)
    return [
        Invitation(row.label, _printed(row.key.removeprefix(_PREFIX)), row.votes)
        for row in db.session.execute(query)
    ]


def recognise(picture_set: PictureSet, typed: str) -> str | None:
    """The code in its stored form, if the set issued it."""
    code = re.sub("[^0-9A-Z]", "", typed.upper())
    return code if lookup.find_voter(picture_set, _PREFIX + code) else None


def _issued(picture_set: PictureSet, *columns: Any) -> Select[*tuple[Any, ...]]:
    is_invitation = func.substr(Voter.key, 1, len(_PREFIX)) == _PREFIX
    return select(*columns).where(Voter.set_id == picture_set.id, is_invitation)


def _printed(code: str) -> str:
    return f"{code[:5]}-{code[5:]}"

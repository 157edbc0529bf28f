"""Personal codes. Each is one voter, whichever browser it is typed into."""

import re
import secrets
from typing import NamedTuple

from facemash.db import reading
from facemash.errors import Invalid
from facemash.services import sets, submissions
from facemash.services.sets import PictureSet

MOST_AT_ONCE = 5000
# Nothing that looks like something else on paper: no 0, O, 1, I or L.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_LENGTH = 10
_ISSUED = "voters WHERE set_id = ? AND substr(key, 1, 5) = 'code:'"


class Invitation(NamedTuple):
    label: str
    code: str
    votes: int


def issue(slug: str, count: int, submission: str | None = None) -> list[Invitation]:
    """Adds codes. From then on the set takes votes by invitation only."""
    if not 1 <= count <= MOST_AT_ONCE:
        raise Invalid(f"Ask for 1 to {MOST_AT_ONCE:,} invitations at a time.", field="count")
    codes = ["".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH)) for _ in range(count)]
    with sets.editing(slug) as (sql, picture_set):
        submissions.record(submission)
        first = sql.value(f"SELECT count(*) FROM {_ISSUED}", picture_set.id) + 1
        labels = [f"Invitation {number}" for number in range(first, first + count)]
        sql.many(
            "INSERT INTO voters (set_id, key, label, excluded, votes, skips, hand)"
            " VALUES (?, 'code:' || ?, ?, FALSE, 0, 0, '')",
            [(picture_set.id, *both) for both in zip(codes, labels, strict=True)],
        )
        sql.run("UPDATE sets SET invite_only = TRUE WHERE id = ?", picture_set.id)
    return [Invitation(label, _printed(code), 0) for label, code in zip(labels, codes, strict=True)]


def issued(picture_set: PictureSet) -> list[Invitation]:
    rows = reading().all(f"SELECT label, key, votes FROM {_ISSUED} ORDER BY id", picture_set.id)
    return [Invitation(label, _printed(key[5:]), votes) for label, key, votes in rows]


def recognise(picture_set: PictureSet, typed: str) -> str | None:
    """The code in its stored form, if the set issued it."""
    code = re.sub("[^0-9A-Z]", "", typed.upper())
    found = reading().one(f"SELECT 1 FROM {_ISSUED} AND key = ?", picture_set.id, f"code:{code}")
    return code if found else None


def _printed(code: str) -> str:
    return f"{code[:5]}-{code[5:]}"

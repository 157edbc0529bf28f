"""Personal codes. Each is one voter, whichever browser it is typed into."""

import math
import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, insert, select, update

from facemash.db import db
from facemash.db.models import Item, Voter
from facemash.errors import Conflict, Invalid
from facemash.services import sets, submissions, votelog
from facemash.services.sets import PictureSet, guests
from facemash.services.sets.guests import CANCELLED, INVITED
from facemash.services.votelog import lookup
from facemash.services.voting.deck import deck_of
from facemash.text import folded, line

MOST_AT_ONCE = 5000
LONGEST_NAME = 100
# Nothing that looks like something else on paper: no 0, O, 1, I or L.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_LENGTH = 10


class Invitation(NamedTuple):
    label: str
    code: str


class Guest(NamedTuple):
    id: int
    label: str
    code: str
    votes: int
    entries: int
    has_started: bool
    has_finished: bool


def issue(slug: str, count: int, submission: str | None = None) -> list[Invitation]:
    """Adds numbered codes. From then on the set takes votes by invitation only."""
    _check_count(count, "count")
    with sets.changing(slug) as picture_set:
        submissions.record(submission)
        ever = guests.of(picture_set) | guests.of(picture_set, CANCELLED)
        first = db.session.scalars(select(func.count()).where(ever)).one() + 1
        return _add(picture_set, [f"Invitation {n}" for n in range(first, first + count)])


def issue_named(slug: str, names: Sequence[str], only_new: bool = False) -> list[Invitation]:
    """A code for each name or, with `only_new`, for each that has none yet."""
    _check_count(len(names), "names")
    labels = [line(name, "A name", LONGEST_NAME, field="names") for name in names]
    with sets.changing(slug) as picture_set:
        if only_new:
            known = db.session.scalars(select(Voter.label).where(guests.of(picture_set)))
            spellings: dict[str, str | None] = dict.fromkeys(map(folded, known))
            for label in labels:
                spellings.setdefault(folded(label), label)
            labels = [*filter(None, spellings.values())]
        return _add(picture_set, labels) if labels else []


def issued(picture_set: PictureSet) -> list[Guest]:
    """Every guest, with how far they have come."""
    owned = select(Item.entrant, func.count()).filter_by(set_id=picture_set.id)
    entries = dict(db.session.execute(owned.group_by(Item.entrant)).all())
    voters = db.session.scalars(select(Voter).where(guests.of(picture_set)).order_by(Voter.id))
    deck, quota = deck_of(picture_set), picture_set.votes_per_voter or math.inf
    pairs = sum(math.comb(len(group), 2) for group in deck.groups)

    def described(voter: Voter) -> Guest:
        answers = voter.votes + voter.skips
        own = len(deck.own.get(voter.key, ()))
        theirs = math.comb(len(deck.by_id) - own, 2) if own else pairs
        finished = answers > 0 and (voter.votes >= quota or answers >= theirs)
        code = printed(voter.key.removeprefix(INVITED))
        entered = entries.get(voter.key, 0)
        return Guest(voter.id, voter.label, code, voter.votes, entered, answers > 0, finished)

    return [*map(described, voters.all())]


def rename(slug: str, guest_id: int, code: str, name: str) -> None:
    label = line(name, "A name", LONGEST_NAME)
    with sets.changing(slug) as picture_set:
        _guest(picture_set, guest_id, code).label = label


def cancel(slug: str, guest_id: int, code: str) -> None:
    """The code stops working in this set, and its votes stop counting. Its pictures stay."""
    with sets.changing(slug) as picture_set:
        key = _guest(picture_set, guest_id, code).key
        _rekey(picture_set, key, CANCELLED + key.removeprefix(INVITED))
        votelog.set_excluded(picture_set, [guest_id], True)


def replace(slug: str, guest_id: int, code: str) -> str:
    """A new code for the same person, in every set that has the old one: it is one card."""
    new = INVITED + _new_code()
    old = _guest(sets.find(slug), guest_id, code).key
    holders = set(db.session.scalars(select(Voter.set_id).filter_by(key=old)))
    slugs = [each.slug for each in sets.every_set() if each.id in holders]
    with sets.changing_all(slugs) as locked:
        for picture_set in locked:
            if picture_set.slug == slug:
                _guest(picture_set, guest_id, code)
            _rekey(picture_set, old, new)
    return printed(new.removeprefix(INVITED))


def recognise(picture_set: PictureSet, typed: str) -> str | None:
    """The code in its stored form, if the set issued it."""
    code = _stored(typed)
    return code if lookup.find_voter(picture_set, INVITED + code) else None


def printed(code: str) -> str:
    return f"{code[:5]}-{code[5:]}"


def _stored(typed: str) -> str:
    return re.sub("[^0-9A-Z]", "", typed.upper())


def _new_code() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))


def _check_count(count: int, field: str) -> None:
    if not 1 <= count <= MOST_AT_ONCE:
        raise Invalid(f"Ask for 1 to {MOST_AT_ONCE:,} invitations at a time.", field=field)


def _add(picture_set: PictureSet, labels: list[str]) -> list[Invitation]:
    made = [(label, _new_code()) for label in labels]
    rows = [{"key": INVITED + code, "label": label} for label, code in made]
    db.session.execute(insert(Voter).values(set_id=picture_set.id), rows)
    sets.save_settings(picture_set, {"invite_only": True})
    return [Invitation(label, printed(code)) for label, code in made]


def _guest(picture_set: PictureSet, guest_id: int, code: str) -> Voter:
    """By the code that the page showed, so that a repeated form does not act twice."""
    query = select(Voter).filter_by(set_id=picture_set.id, key=INVITED + _stored(code))
    if (voter := db.session.scalar(query)) is None or voter.id != guest_id:
        raise Conflict("That invitation has already been replaced or cancelled.")
    return voter


def _rekey(picture_set: PictureSet, old: str, new: str) -> None:
    db.session.execute(update(Voter).filter_by(set_id=picture_set.id, key=old).values(key=new))
    theirs = update(Item).filter_by(set_id=picture_set.id, entrant=old)
    db.session.execute(theirs.values(entrant=new))

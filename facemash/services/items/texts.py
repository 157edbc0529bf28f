"""Adds texts to a set. A text is an item with no files and no size, whose title is its words."""

import re
import secrets
from collections.abc import Sequence

from sqlalchemy import select

from facemash.db import db
from facemash.db.models import Item
from facemash.errors import Conflict, Invalid, translatable
from facemash.imaging import Rendered
from facemash.services import sets
from facemash.services.items import listing, upload
from facemash.services.items.adding import Outcome, Settle
from facemash.services.sets import PictureSet
from facemash.text import one_line

LONGEST = 500
MOST_AT_ONCE = 2000
# What a word processor puts before each line of a list.
_MARKER = re.compile(r"(?:[-*•◦▪‣–]|\d{1,4}[.)])\s+(?=\S)")


def lines_of(pasted: str) -> list[str]:
    """Bullets and numbers go only if every line has one, so that "1. FC Köln" can stay."""
    lines = [*filter(None, map(one_line, pasted.splitlines()))]
    is_marked = len(lines) > 1 and all(map(_MARKER.match, lines))
    return [_MARKER.sub("", line, count=1) for line in lines] if is_marked else lines


def check(texts: Sequence[str]) -> None:
    """For a form, which takes its whole list or none of it."""
    _check_count(texts)
    if text := next(filter(_refusal, texts), None):
        raise Invalid(f"“{text[:40]}…”: {_refusal(text)}", field="lines")


def add(slug: str, texts: Sequence[str]) -> list[Outcome]:
    """One outcome for each text. An empty set becomes a set of texts."""
    _check_count(texts)
    with sets.changing(slug) as picture_set:
        if not picture_set.texts and (picture_set.arena or not listing.is_empty(picture_set)):
            raise Invalid("This set is for pictures. Put the texts in a set of their own.")
        outcomes = _insert(picture_set, texts)
        if any(outcome.status == "added" for outcome in outcomes):
            sets.save_settings(picture_set, {"texts": True})
    return outcomes


def add_alone(slug: str, text: str, settle: Settle) -> Outcome:
    """As `adding.add_alone` does for a picture."""
    with sets.locking(slug) as picture_set:
        if not picture_set.texts:
            raise Conflict(translatable("This set takes pictures, not texts."))
        [outcome] = _insert(picture_set, [text])
        for item in db.session.scalars(select(Item).filter_by(public_id=outcome.id)).all():
            settle(picture_set, item)
    return outcome


def _insert(picture_set: PictureSet, texts: Sequence[str]) -> list[Outcome]:
    # Not by `identity`, since a text can be corrected.
    held = set(db.session.scalars(select(Item.title).filter_by(set_id=picture_set.id)))

    def insert_one(text: str) -> Outcome:
        if reason := _refusal(text):
            return Outcome("rejected", text[:80], reason=reason)
        if text in held:
            return Outcome("duplicate", text)
        held.add(text)
        new = upload.describe("", None, text.encode())
        new = new._replace(title=text, identity=secrets.token_hex(32))
        upload.insert(picture_set, new, Rendered(0, 0, {}))
        return Outcome("added", text, new.public_id, text)

    return [insert_one(one_line(text)) for text in texts]


def _check_count(texts: Sequence[str]) -> None:
    if len(texts) > MOST_AT_ONCE:
        message = f"That is {len(texts):,} texts. Add at most {MOST_AT_ONCE:,} at a time."
        raise Invalid(message, field="lines")


def _refusal(text: str) -> str:
    if len(text) > LONGEST:
        return translatable("A text can have at most %(limit)s characters.", limit=LONGEST)
    return "" if text else translatable("The text is empty.")

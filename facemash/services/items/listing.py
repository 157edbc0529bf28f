"""Finds, lists and counts a set's pictures."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func, select

from facemash.db import db
from facemash.db.models import Item
from facemash.errors import Invalid
from facemash.services.items import media
from facemash.services.sets import PictureSet, memos
from facemash.text import storable

MOST_AT_ONCE = 1000


class ItemRow(NamedTuple):
    id: str
    title: str
    credit: str
    path: str
    hidden: bool
    width: int
    height: int


_ROWS = select(
    Item.public_id, Item.title, Item.credit, Item.path, Item.hidden, Item.width, Item.height
).order_by(Item.id)


def page(
    picture_set: PictureSet, limit: int, offset: int, search: str = ""
) -> tuple[list[ItemRow], int]:
    """Pictures in upload order, hidden ones included, and how many there are."""
    wanted = Item.set_id == picture_set.id
    if search := storable(search).lower():
        wanted &= func.lower(Item.title + " " + Item.path).contains(search, autoescape=True)
    rows = db.session.execute(_ROWS.where(wanted).limit(limit).offset(offset))
    return [ItemRow._make(row) for row in rows], _count(wanted)


def find(picture_set: PictureSet, public_id: str) -> ItemRow:
    if not (found := existing(picture_set, [public_id])):
        raise media.no_such_picture()
    return found[0]


def existing(picture_set: PictureSet, public_ids: Sequence[str]) -> list[ItemRow]:
    """Those of the pictures that the set still has, in upload order."""
    rows = db.session.execute(_ROWS.where(among(picture_set, public_ids)))
    return [ItemRow._make(row) for row in rows]


def among(picture_set: PictureSet, public_ids: Sequence[str]) -> ColumnElement[bool]:
    """The condition that an item is the set's, and has one of the ids."""
    if len(public_ids) > MOST_AT_ONCE:
        raise Invalid(f"At most {MOST_AT_ONCE:,} pictures can be changed at once.")
    well_formed = set(filter(media.PUBLIC_ID.fullmatch, public_ids))
    # "+ 0" keeps SQLite from scanning the set's index in place of looking up the ids.
    return and_(Item.public_id.in_(well_formed), Item.set_id + 0 == picture_set.id)


def covers(picture_set: PictureSet, count: int) -> list[str]:
    """A few pictures to stand for the set, in an order that tells nothing about them."""
    return memos.recall(picture_set, ("covers", count), lambda: _covers(picture_set, count)).value


def _covers(picture_set: PictureSet, count: int) -> list[str]:
    # Identity has an index, but in an arena anyone could work it out from the contenders' names.
    order = Item.public_id if picture_set.kind.is_blind else Item.identity
    query = select(Item.public_id).where(_is_visible(picture_set)).order_by(order).limit(count)
    return list(db.session.scalars(query))


def visible_count(picture_set: PictureSet) -> int:
    return memos.recall(picture_set, "size", lambda: _count(_is_visible(picture_set))).value


def _is_visible(picture_set: PictureSet) -> ColumnElement[bool]:
    return and_(Item.set_id == picture_set.id, ~Item.hidden)


def _count(condition: ColumnElement[bool]) -> int:
    return db.session.scalars(select(func.count()).where(condition)).one()

"""Lists, renames, hides and deletes a set's pictures."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import select, update

from facemash.db import Sql, db, reading
from facemash.db.models import Contender, Item
from facemash.db.transactions import Row, placeholders
from facemash.errors import Clash, FieldProblems, Invalid, NotFound, Problem, Unavailable
from facemash.services import sets
from facemash.services.items import media
from facemash.services.sets import PictureSet, memos
from facemash.services.sets.edits import Edit
from facemash.services.votelog import replay
from facemash.text import line, storable

log = logging.getLogger(__name__)

MOST_AT_ONCE = 1000
LABELS = ("title", "credit")


class ItemRow(NamedTuple):
    id: str
    title: str
    credit: str
    path: str
    hidden: bool
    width: int
    height: int


_SELECT = "SELECT public_id, title, credit, path, hidden, width, height FROM items"


def page(
    picture_set: PictureSet, limit: int, offset: int, search: str = ""
) -> tuple[list[ItemRow], int]:
    """Pictures in upload order, hidden ones included, and how many there are."""
    where, values = "WHERE set_id = ?", list[object]([picture_set.id])
    if search := storable(search).lower():
        literal = search.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        where += " AND lower(title || ' ' || path) LIKE ? ESCAPE '!'"
        values.append(f"%{literal}%")
    sql = reading()
    rows = sql.all(f"{_SELECT} {where} ORDER BY id LIMIT ? OFFSET ?", *values, limit, offset)
    total = sql.value(f"SELECT count(*) FROM items {where}", *values)
    return [ItemRow._make(row) for row in rows], total


def find(picture_set: PictureSet, public_id: str) -> ItemRow:
    sql = reading()
    item_id = _require(sql, picture_set, [public_id])[0][0]
    return ItemRow._make(sql.all(f"{_SELECT} WHERE id = ?", item_id)[0])


def existing(picture_set: PictureSet, public_ids: Sequence[str]) -> list[ItemRow]:
    """Those of the pictures that the set still has, in upload order."""
    return [
        ItemRow(
            item.public_id, item.title, item.credit, item.path, item.hidden, item.width, item.height
        )
        for item in _load(picture_set, public_ids)
    ]


def covers(picture_set: PictureSet, count: int) -> list[str]:
    """A few pictures to stand for the set, in an order that tells nothing about them."""
    return memos.recall(picture_set, ("covers", count), lambda: _covers(picture_set, count)).value


def _covers(picture_set: PictureSet, count: int) -> list[str]:
    # Identity has an index, but in an arena anyone could work it out from the contenders' names.
    order = "public_id" if picture_set.arena else "identity"
    rows = reading().all(
        f"SELECT public_id FROM items WHERE set_id = ? AND NOT hidden ORDER BY {order} LIMIT ?",
        *(picture_set.id, count),
    )
    return [public_id for (public_id,) in rows]


def visible_count(picture_set: PictureSet) -> int:
    return memos.recall(picture_set, "size", lambda: _count_visible(picture_set)).value


def _count_visible(picture_set: PictureSet) -> int:
    count = "SELECT count(*) FROM items WHERE set_id = ? AND NOT hidden"
    return int(reading().value(count, picture_set.id))


def relabel(slug: str, labels: dict[str, tuple[str | None, str | None]]) -> None:
    """Sets (title, credit) by public id; None leaves one as it is."""
    edits = {
        public_id: {
            label: Edit(text) for label, text in zip(LABELS, texts, strict=True) if text is not None
        }
        for public_id, texts in labels.items()
    }
    try:
        edit_labels(slug, edits)
    except FieldProblems as refusal:
        first = refusal.problems[0]
        raise (media.no_such_picture() if isinstance(first, NotFound) else first) from None


def edit_labels(slug: str, edits: Mapping[str, Mapping[str, Edit]]) -> None:
    """Saves all the edits, by public id and label, or none. A problem's field is "label-id"."""
    problems: list[Problem] = []
    with sets.editing(slug) as (_, picture_set):
        found = {item.public_id: item for item in _load(picture_set, [*edits])}
        for public_id, labels in edits.items():
            for label, edit in labels.items():
                try:
                    _set_label(
                        picture_set, found.get(public_id), label, edit, f"{label}-{public_id}"
                    )
                except Problem as problem:
                    problems.append(problem)
        if problems:
            raise FieldProblems(problems)


def _set_label(
    picture_set: PictureSet, item: Item | None, label: str, edit: Edit, field: str
) -> None:
    if item is None:
        raise NotFound("This picture has been deleted.", field=field)
    text = line(edit.value, f"A {label}", 200, required=label == "title", field=field)
    if edit._replace(value=text).clashes_with(stored := getattr(item, label)):
        raise Clash(field, stored)
    setattr(item, label, text)
    if label == "title" and not picture_set.arena:
        db.session.execute(update(Contender).filter_by(id=item.contender_id).values(title=text))


def set_hidden(slug: str, public_ids: Sequence[str], hidden: bool, missing_ok: bool = False) -> int:
    """Returns how many were found.

    A hidden picture is not dealt, ranked or served. Its votes still count for the others.
    """
    with sets.editing(slug) as (sql, picture_set):
        rows = _require(sql, picture_set, public_ids, missing_ok)
        sql.many("UPDATE items SET hidden = ? WHERE id = ?", [(hidden, row[0]) for row in rows])
        _follow_items(sql, {row[2] for row in rows})
    return len(rows)


def delete(slug: str, public_ids: Sequence[str], missing_ok: bool = False) -> int:
    """Removes the pictures with their votes and files. Returns how many were found."""
    with sets.editing(slug) as (sql, picture_set):
        rows = _require(sql, picture_set, public_ids, missing_ok)
        removed = 0
        for item_id, _, contender_id, prompt in rows:
            sql.run("DELETE FROM items WHERE id = ?", item_id)
            if sql.one("SELECT 1 FROM items WHERE contender_id = ? LIMIT 1", contender_id):
                removed += _delete_votes(sql, contender_id, prompt)
            else:
                removed += _delete_votes(sql, contender_id, None)
                sql.run("DELETE FROM contenders WHERE id = ?", contender_id)
        _follow_items(sql, {row[2] for row in rows})
        if removed:
            replay.request(picture_set)
    log.info("Deleted %d pictures from %s", len(rows), slug)
    # They are no longer served. Files left behind are strays, which `facemash check` finds.
    with suppress(Unavailable):
        media.delete_files([public_id for _, public_id, _, _ in rows])
    return len(rows)


def _well_formed(public_ids: Sequence[str]) -> list[str]:
    if len(public_ids) > MOST_AT_ONCE:
        raise Invalid(f"At most {MOST_AT_ONCE:,} pictures can be changed at once.")
    return [*{public_id for public_id in public_ids if media.PUBLIC_ID.fullmatch(public_id)}]


def _load(picture_set: PictureSet, public_ids: Sequence[str]) -> Sequence[Item]:
    # "+ 0" keeps SQLite from scanning the set's index in place of looking up the ids.
    wanted = Item.public_id.in_(_well_formed(public_ids)), Item.set_id + 0 == picture_set.id
    return db.session.scalars(select(Item).where(*wanted).order_by(Item.id)).all()


def _require(
    sql: Sql, picture_set: PictureSet, public_ids: Sequence[str], missing_ok: bool = False
) -> list[Row]:
    wanted = _well_formed(public_ids)
    rows = sql.all(
        "SELECT id, public_id, contender_id, prompt FROM items"
        f" WHERE public_id IN ({placeholders(wanted)}) AND set_id + 0 = ?",
        *(*wanted, picture_set.id),
    )
    if len(rows) < len(set(public_ids)) and not missing_ok:
        raise media.no_such_picture()
    return rows


def _follow_items(sql: Sql, contender_ids: set[int]) -> None:
    sql.many(
        "UPDATE contenders SET hidden = NOT EXISTS (SELECT 1 FROM items"
        " WHERE items.contender_id = contenders.id AND NOT items.hidden) WHERE id = ?",
        [(contender_id,) for contender_id in contender_ids],
    )


def _delete_votes(sql: Sql, contender_id: int, prompt: str | None) -> int:
    """Deletes a contender's votes, on one prompt or on all, and gives them back to their voters."""
    where, values = "(left_id = ? OR right_id = ?)", list[object]([contender_id, contender_id])
    if prompt is not None:
        where += " AND prompt = ?"
        values.append(prompt)
    refunds = sql.all(
        "SELECT count(result), count(*) - count(result), voter_id FROM votes"
        f" WHERE {where} AND NOT undone GROUP BY voter_id",
        *values,
    )
    sql.many("UPDATE voters SET votes = votes - ?, skips = skips - ? WHERE id = ?", refunds)
    sql.run(f"DELETE FROM votes WHERE {where}", *values)
    return sum(votes for votes, _, _ in refunds)

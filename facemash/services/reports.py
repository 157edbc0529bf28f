"""Visitors' reports of pictures that should not be there."""

import time
from typing import NamedTuple

from facemash.db import reading
from facemash.services import ballots, media, sets
from facemash.services.ballots import Visitor
from facemash.services.sets import PictureSet
from facemash.services.text import storable

LONGEST_REASON = 500
_IN_SET = "reports r CROSS JOIN items i WHERE i.id = r.item_id AND i.set_id = ?"


class ReportRow(NamedTuple):
    item_id: str
    title: str
    hidden: bool
    reason: str
    created_at: float


def submit(slug: str, visitor: Visitor, public_id: str, reason: str) -> None:
    """A visitor has one report on a picture; a second replaces the first."""
    with sets.locked(slug) as (sql, pictures):
        voter = ballots.identify(sql, pictures, visitor)
        item_id = media.PUBLIC_ID.fullmatch(public_id) and sql.value(
            "SELECT id FROM items WHERE public_id = ? AND set_id = ? AND NOT hidden",
            *(public_id, pictures.id),
        )
        if not item_id:
            raise media.no_such_picture()
        sql.run(
            "INSERT INTO reports (item_id, reporter, reason, created_at) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (item_id, reporter) DO UPDATE SET reason = excluded.reason",
            item_id,
            voter.key if voter else f"visitor:{visitor.cookie}",
            storable(reason)[:LONGEST_REASON],
            time.time(),
        )


def latest(pictures: PictureSet) -> list[ReportRow]:
    rows = reading().all(
        f"SELECT i.public_id, i.title, i.hidden, r.reason, r.created_at FROM {_IN_SET}"
        " ORDER BY r.id DESC LIMIT 500",
        pictures.id,
    )
    return [ReportRow._make(row) for row in rows]


def counts() -> dict[int, int]:
    """Reports by set id."""
    return reading().mapping(
        "SELECT i.set_id, count(*) FROM reports r CROSS JOIN items i WHERE i.id = r.item_id"
        " GROUP BY i.set_id"
    )


def dismiss(slug: str, public_id: str) -> None:
    with sets.locked(slug) as (sql, pictures):
        sql.run(
            "DELETE FROM reports WHERE item_id IN"
            " (SELECT id FROM items WHERE public_id = ? AND set_id = ?)",
            *(storable(public_id), pictures.id),
        )

"""Visitors' reports of pictures that should not be there."""

import math
import time
from typing import NamedTuple

from sqlalchemy import delete, func, select

from facemash.db import db, reading
from facemash.db.models import Item, Report
from facemash.services import sets
from facemash.services.items import media
from facemash.services.sets import PictureSet
from facemash.services.voting import ballots
from facemash.services.voting.ballots import Visitor
from facemash.text import storable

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
    with sets.locked(slug) as (sql, picture_set):
        voter = ballots.identify(sql, picture_set, visitor)
        item_id = media.PUBLIC_ID.fullmatch(public_id) and sql.value(
            "SELECT id FROM items WHERE public_id = ? AND set_id = ? AND NOT hidden",
            *(public_id, picture_set.id),
        )
        if not item_id:
            raise media.no_such_picture()
        sql.run(
            "INSERT INTO reports (item_id, reporter, reason, created_at) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (item_id, reporter) DO UPDATE"
            " SET reason = excluded.reason, created_at = excluded.created_at",
            item_id,
            voter.key if voter else f"visitor:{visitor.cookie}",
            storable(reason)[:LONGEST_REASON],
            time.time(),
        )


def latest(picture_set: PictureSet) -> list[ReportRow]:
    """Those that wait come first."""
    rows = reading().all(
        f"SELECT i.public_id, i.title, i.hidden, r.reason, r.created_at FROM {_IN_SET}"
        " ORDER BY i.hidden, r.created_at DESC LIMIT 500",
        picture_set.id,
    )
    return [ReportRow._make(row) for row in rows]


def counts() -> dict[int, int]:
    """The reports that wait, by set id. Hiding a picture deals with those on it."""
    waiting = (
        select(Item.set_id, func.count().label("reports"))
        # As a subquery, so that the few reports are scanned and not the many pictures.
        .where(Item.id.in_(select(Report.item_id)), ~Item.hidden)
        .join(Report)
        .group_by(Item.set_id)
    )
    return {row.set_id: row.reports for row in db.session.execute(waiting)}


def dismiss(slug: str, public_id: str, made_until: float = math.inf) -> int:
    """Returns how many later reports on the picture remain."""
    with sets.locked(slug) as (_, picture_set):
        item = select(Item.id).filter_by(public_id=storable(public_id), set_id=picture_set.id)
        on_it = Report.item_id.in_(item)
        db.session.execute(delete(Report).where(on_it, Report.created_at <= made_until))
        return db.session.scalars(select(func.count(Report.id)).where(on_it)).one()

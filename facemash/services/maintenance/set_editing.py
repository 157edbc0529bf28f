"""Creates, changes and deletes sets."""

import json
import logging
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from sqlalchemy import update
from sqlalchemy.exc import IntegrityError

from facemash.db import Sql, db, reading, writing
from facemash.db.models import Set
from facemash.db.transactions import placeholders
from facemash.errors import Clash, Conflict, FieldProblems, Invalid, Problem
from facemash.rating.rules import rule_of
from facemash.services import sets, submissions
from facemash.services.items import media
from facemash.services.sets import PictureSet
from facemash.services.sets.edits import Edit
from facemash.services.sets.settings import (
    DEFAULTS,
    PRESETS,
    as_fields,
    check_slug,
    from_fields,
    merged,
)
from facemash.services.votelog import replay

log = logging.getLogger(__name__)

# A restore may bring the set back, under the same id, between any two steps of clearing it.
_STILL_DELETED = "(SELECT id FROM sets WHERE id = ? AND slug IS NULL)"


def create(slug: str, chosen: Mapping[str, Any], submission: str | None = None) -> PictureSet:
    check_slug(slug)
    preset = PRESETS.get(chosen.get("preset", "plain"), {})
    settings = merged({**DEFAULTS, **preset, "title": slug}, chosen)
    try:
        with writing():
            submissions.record(submission, slug)
            db.session.add(Set(slug=slug, **_columns(settings)))
    except IntegrityError:
        message = f"A set with the address {slug} already exists."
        raise Conflict(message, "slug_taken", field="slug") from None
    log.info("Created the set %s", slug)
    return sets.find(slug)


def free_slug(title: str) -> str:
    """An address made from `title` that no set has yet."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    base = "-".join(re.findall("[a-z0-9]+", plain))[:50].strip("-") or "set"
    taken = {picture_set.slug for picture_set in sets.every_set()}
    candidates = (base, *(f"{base}-{number}" for number in range(2, len(taken) + 2)))
    return next(slug for slug in candidates if slug not in taken)


def change(slug: str, changes: Mapping[str, Any]) -> PictureSet:
    with sets.editing(slug) as (sql, before):
        _apply(sql, before, changes)
    return sets.find(slug)


def edit(slug: str, edits: Mapping[str, Edit]) -> PictureSet:
    """Changes a form's fields, unless someone else has changed one of them meanwhile."""
    with sets.editing(slug) as (sql, before):
        stored = as_fields(before.settings)
        clashes: list[Problem] = [
            Clash(name, stored[name]) for name in edits if edits[name].clashes_with(stored[name])
        ]
        if clashes:
            raise FieldProblems(clashes)
        _apply(sql, before, from_fields({name: edits[name].value for name in edits}))
    return sets.find(slug)


def _apply(sql: Sql, before: PictureSet, changes: Mapping[str, Any]) -> None:
    settings = merged(before.settings, changes)
    if settings["arena"] != before.arena and sql.one(
        "SELECT 1 FROM items WHERE set_id = ? LIMIT 1", before.id
    ):
        raise Invalid("A set can become an arena, or stop being one, only while it is empty.")
    # Reopening after the closing time would otherwise do nothing.
    reopened = changes.get("status") == "open" and "closes_at" not in changes
    if reopened and not before._replace(status="open").is_open:
        settings["closes_at"] = None
    db.session.execute(update(Set).where(Set.id == before.id).values(_columns(settings)))
    if rule_of(settings["elo"]) != before.rule:
        replay.request(before)


def delete(slug: str) -> None:
    with sets.editing(slug) as (sql, picture_set):
        sql.run("UPDATE sets SET slug = NULL WHERE id = ?", picture_set.id)
    log.info("Deleted the set %s", slug)
    clear_deleted()


def clear_deleted() -> None:
    """Removes what deleted sets held, in short transactions, so that other sets keep voting."""
    for (set_id,) in reading().all("SELECT id FROM sets WHERE slug IS NULL"):
        while _delete_some("votes", set_id):
            pass
        while rows := reading().all(
            f"SELECT public_id FROM items WHERE set_id = {_STILL_DELETED} LIMIT 200", set_id
        ):
            public_ids = [public_id for (public_id,) in rows]
            media.delete_files(public_ids)
            with writing() as sql:
                sql.run(
                    f"DELETE FROM items WHERE public_id IN ({placeholders(rows)})"
                    f" AND set_id + 0 = {_STILL_DELETED}",
                    *(*public_ids, set_id),
                )
        while _delete_some("contenders", set_id) or _delete_some("voters", set_id):
            pass
        with writing() as sql:
            sql.run(f"DELETE FROM sets WHERE id = {_STILL_DELETED}", set_id)


def _delete_some(table: str, set_id: int) -> bool:
    some = f"SELECT id FROM {table} WHERE set_id = {_STILL_DELETED} LIMIT 2000"
    with writing() as sql:
        return bool(sql.all(f"DELETE FROM {table} WHERE id IN ({some}) RETURNING id", set_id))


def _columns(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {**settings, "elo": json.dumps(settings["elo"])}

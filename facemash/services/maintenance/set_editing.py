"""Creates, changes and deletes sets."""

import logging
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from sqlalchemy import delete as delete_from
from sqlalchemy import exists, select
from sqlalchemy.exc import IntegrityError

from facemash.db import db, writing
from facemash.db.models import Contender, Item, Voter
from facemash.errors import Clash, Conflict, FieldProblems, Invalid, Problem
from facemash.rating.rules import rule_of
from facemash.services import sets, submissions, votelog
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


def create(slug: str, chosen: Mapping[str, Any], submission: str | None = None) -> PictureSet:
    check_slug(slug)
    preset = PRESETS.get(chosen.get("preset", "plain"), {})
    settings = merged({**DEFAULTS, **preset, "title": slug}, chosen)
    try:
        with writing():
            submissions.record(submission, slug)
            sets.insert(slug, settings)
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
    with sets.changing(slug) as before:
        _apply(before, changes)
    return sets.find(slug)


def edit(slug: str, edits: Mapping[str, Edit]) -> PictureSet:
    """Changes a form's fields, unless someone else has changed one of them meanwhile."""
    with sets.changing(slug) as before:
        stored = as_fields(before.settings)
        clashes: list[Problem] = [
            Clash(name, stored[name]) for name in edits if edits[name].clashes_with(stored[name])
        ]
        if clashes:
            raise FieldProblems(clashes)
        _apply(before, from_fields({name: edits[name].value for name in edits}))
    return sets.find(slug)


def _apply(before: PictureSet, changes: Mapping[str, Any]) -> None:
    settings = merged(before.settings, changes)
    has_pictures = select(exists().where(Item.set_id == before.id))
    if settings["arena"] != before.settings["arena"] and db.session.scalar(has_pictures):
        raise Invalid("A set can become an arena, or stop being one, only while it is empty.")
    # Reopening after the closing time would otherwise do nothing.
    reopened = changes.get("status") == "open" and "closes_at" not in changes
    if reopened and not before._replace(status="open").is_open:
        settings["closes_at"] = None
    sets.save_settings(before, settings)
    if rule_of(settings["elo"]) != before.rule:
        replay.request(before)


def delete(slug: str) -> None:
    with sets.changing(slug) as picture_set:
        sets.retire(picture_set)
    log.info("Deleted the set %s", slug)
    clear_deleted()


def clear_deleted() -> None:
    """Removes what deleted sets held, in short transactions, so that other sets keep voting."""
    for set_id in sets.retired_ids():
        while _delete_some_votes(set_id):
            pass
        while _delete_some_items(set_id):
            pass
        while _delete_some(Contender, set_id) or _delete_some(Voter, set_id):
            pass
        with writing():
            sets.remove_retired(set_id)


def _delete_some_votes(set_id: int) -> bool:
    with writing():
        return votelog.delete_some_votes(set_id)


def _delete_some_items(set_id: int) -> bool:
    retired = sets.still_retired(set_id)
    some = db.session.scalars(select(Item.public_id).filter_by(set_id=retired).limit(200)).all()
    if not some:
        return False
    media.delete_files(some)
    # "+ 0" keeps SQLite from scanning the set's index in place of looking up the ids.
    rows = delete_from(Item).where(Item.public_id.in_(some), Item.set_id + 0 == retired)
    with writing():
        db.session.execute(rows)
    return True


def _delete_some(model: type[Contender | Voter], set_id: int) -> bool:
    some = select(model.id).filter_by(set_id=sets.still_retired(set_id)).limit(2000)
    rows = delete_from(model).where(model.id.in_(some)).returning(model.id)
    with writing():
        return bool(db.session.execute(rows).all())

"""Creates, changes and deletes sets."""

import logging
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from sqlalchemy import delete as delete_from
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from facemash.db import db, writing
from facemash.db.models import Contender, Item, Voter
from facemash.errors import Clash, Conflict, FieldProblems, Invalid, NotFound, Problem
from facemash.rating.rules import rule_of
from facemash.services import sets, submissions, votelog
from facemash.services.items import listing, media
from facemash.services.sets import PictureSet, guests
from facemash.services.sets.edits import Edit
from facemash.services.sets.settings import (
    DEFAULTS,
    EARLY_STAGES,
    PRESETS,
    TIMES,
    as_fields,
    check_slug,
    from_fields,
    merged,
)
from facemash.services.votelog import replay

log = logging.getLogger(__name__)

_ONLY_WHILE_EMPTY = {
    "arena": "A set can become an arena, or stop being one, only while it is empty.",
    "display": "How pictures are shown (display) can change only while the set is empty.",
}


def create(
    slug: str,
    chosen: Mapping[str, Any],
    submission: str | None = None,
    copy_of: str | None = None,
) -> PictureSet:
    """A copy has the other set's settings and invitations, and no pictures or votes."""
    check_slug(slug)
    original = None if copy_of is None else _to_copy(copy_of)
    start = _copied_settings(original, slug) if original else {**DEFAULTS, "title": slug}
    settings = merged(start | PRESETS.get(chosen.get("preset", "plain"), {}), chosen)
    _check_times(settings)
    try:
        with writing():
            submissions.record(submission, slug)
            set_id = sets.insert(slug, settings)
            if original:
                guests.copy(original, set_id)
    except IntegrityError:
        message = f"A set with the address {slug} already exists."
        raise Conflict(message, "slug_taken", field="slug") from None
    log.info("Created the set %s", slug)
    return sets.find(slug)


def _to_copy(slug: str) -> PictureSet:
    try:
        return sets.find(slug)
    except NotFound:
        raise NotFound("There is no set to copy at that address.", field="copy_of") from None


def _copied_settings(original: PictureSet, slug: str) -> dict[str, Any]:
    """Without the times that have passed, or a next set that would be the copy itself."""
    settings = original.settings
    dropped = [name for name in TIMES if (settings[name] or 0) <= original.read_at]
    if original.next_set == slug:
        dropped.append("next_set")
    return settings | dict.fromkeys(dropped)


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
    for name, refusal in _ONLY_WHILE_EMPTY.items():
        if settings[name] != before.settings[name] and not listing.is_empty(before):
            raise Invalid(refusal, field=name)
    # Reopening after the closing time would otherwise do nothing.
    reopened = changes.get("status") == "open" and "closes_at" not in changes
    if reopened and not before._replace(status="open").is_open:
        settings["closes_at"] = None
    # Nor would going back to an early stage after the opening time.
    went_back = changes.get("status") in EARLY_STAGES and "opens_at" not in changes
    if went_back and settings["opens_at"] and settings["opens_at"] <= before.read_at:
        settings["opens_at"] = None
    if not changes.keys().isdisjoint(TIMES):
        _check_times(settings)
    sets.save_settings(before, settings)
    if rule_of(settings["elo"]) != before.rule:
        replay.request(before)


def _check_times(settings: Mapping[str, Any]) -> None:
    opens, closes = (settings[name] for name in TIMES)
    if settings["status"] in EARLY_STAGES and opens and closes and closes < opens:
        raise Invalid("Voting would close before it opens.", field="closes_at")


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

"""Creates, changes and deletes sets."""

import logging
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import delete as delete_from
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from facemash.db import db, writing
from facemash.db.models import Contender, Item, Voter
from facemash.errors import Conflict, Invalid, NotFound
from facemash.rating.rules import check_elo, rule_of
from facemash.services import sets, submissions, votelog
from facemash.services.items import listing, media
from facemash.services.sets import PictureSet, guests, series
from facemash.services.sets.edits import Edit, applied
from facemash.services.sets.settings import (
    DECLARED,
    DEFAULTS,
    EARLY_STAGES,
    PRESETS,
    SLUG,
    SLUG_RULE,
    flattened,
)
from facemash.services.votelog import replay

log = logging.getLogger(__name__)

_TIMES = ("opens_at", "closes_at")


def create(
    slug: str,
    chosen: Mapping[str, Any],
    submission: str | None = None,
    copy_of: str | None = None,
) -> PictureSet:
    """A copy has the other set's settings and invitations, and no pictures or votes."""
    if not SLUG.fullmatch(slug):
        raise Invalid(SLUG_RULE, field="slug")
    original = None if copy_of is None else _to_copy(copy_of)
    start = _copied_settings(original, slug) if original else {**DEFAULTS, "title": slug}
    start |= PRESETS.get(chosen.get("preset", "plain"), {})
    settings = applied(DECLARED, start, _as_edits(chosen), _contradictions)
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
    dropped = [name for name in _TIMES if (settings[name] or 0) <= original.read_at]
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


def change(slug: str, changes: Mapping[str, Any], with_categories: bool = False) -> PictureSet:
    return edit(slug, _as_edits(changes), with_categories)


def edit(slug: str, edits: Mapping[str, Edit], with_categories: bool = False) -> PictureSet:
    """`with_categories` edits all of its series that are at its stage, or none."""
    together = series.in_step_with(sets.find(slug)) if with_categories else [sets.find(slug)]
    with sets.changing_all(each.slug for each in together) as locked:
        for before in locked:
            _edit(before, edits)
    return sets.find(slug)


def _edit(before: PictureSet, edits: Mapping[str, Edit]) -> None:
    def problems(settings: Mapping[str, Any]) -> Iterator[Invalid]:
        yield from _contradictions(settings, not edits.keys().isdisjoint(_TIMES))
        for name, value in DECLARED.items():
            is_change = value.only_while_empty and settings[name] != getattr(before, name)
            if is_change and not listing.is_empty(before):
                yield Invalid("This can change only while the set is empty.", field=name)

    stored = before.settings
    # Reopening, or going back to an early stage, would otherwise be undone by the clock.
    status = edits["status"].value if "status" in edits else None
    for time, statuses in (("closes_at", ["open"]), ("opens_at", EARLY_STAGES)):
        if status in statuses and time not in edits and (stored[time] or 0) <= before.read_at:
            stored[time] = None
    settings = applied(DECLARED, stored, edits, problems)
    sets.save_settings(before, settings)
    if before.status == "draft" != settings["status"]:
        votelog.delete_rehearsals(before)
    if rule_of(settings) != before.rule:
        replay.request(before)


def _as_edits(changes: Mapping[str, Any]) -> dict[str, Edit]:
    return {name: Edit(value) for name, value in flattened(changes).items()}


def _contradictions(settings: Mapping[str, Any], in_times: bool = True) -> Iterator[Invalid]:
    try:
        check_elo(settings)
    except Invalid as problem:
        yield problem
    if settings["arena"] and settings["texts"]:
        yield Invalid("An arena compares pictures, not texts.", field="texts")
    if settings["arena"] and settings["mode"] == "personal":
        yield Invalid("In an arena, voters cannot each rank everything.", field="mode")
    if len(settings["checks"]) > (settings["votes_per_voter"] or math.inf):
        yield Invalid("There are more of these than a voter has votes.", field="checks")
    opens, closes = (settings[name] for name in _TIMES)
    if in_times and settings["status"] in EARLY_STAGES and opens and closes and closes < opens:
        yield Invalid("Voting would close before it opens.", field="closes_at")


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

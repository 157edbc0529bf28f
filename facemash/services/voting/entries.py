"""Pictures that visitors enter. Each waits, hidden, until a maintainer approves it."""

import dataclasses
import io
from collections.abc import Sequence
from typing import IO, NamedTuple

from sqlalchemy import select, update

from facemash.db import db
from facemash.db.models import Contender, Item, Voter
from facemash.errors import Conflict, Forbidden, Invalid, NotFound, translatable
from facemash.imaging import Limits, Refused
from facemash.imaging.files.formats import HEAD_BYTES, picture_format
from facemash.intake import SourceFile
from facemash.intake.names import clean_path
from facemash.intake.source_file import read_within_limit
from facemash.services import sets
from facemash.services.items import adding, editing, listing, media
from facemash.services.items.listing import WAITING, ItemRow
from facemash.services.sets import PictureSet, guests
from facemash.services.site import site
from facemash.services.voting import ballots
from facemash.services.voting.ballots import Visitor
from facemash.text import folded, one_line

LONGEST_LABEL = 200
# No phone makes a larger PNG or WebP, and a few kilobytes of one can unpack to gigabytes.
_CAMERA_FORMATS = ("JPEG", "HEIC")
_OTHER_PIXELS = 50_000_000
_MOST_FRAMES = 100

_TOO_LONG = translatable("A title or a credit can have at most 200 characters.")
_NOT_NOW = translatable("This set is not taking entries now.")
_NOT_INVITED = translatable("Entering here needs an invitation.")
_NO_COOKIE = translatable("Entering needs cookies to be allowed.")
_ALL_USED = translatable("You have entered as many pictures as this set takes.")
_QUEUE_FULL = translatable("Too many entries are waiting for approval. Try again later.")
_TOO_LATE = translatable("Voting has opened, so entries can no longer be replaced or withdrawn.")
_REPEATED = translatable("That picture has already been entered.")
_NOT_YOURS = translatable("You have no such entry.")


class Sent(NamedTuple):
    filename: str
    stream: IO[bytes]
    title: str = ""
    # None for the guest's name.
    credit: str | None = None


class Desk(NamedTuple):
    """What one visitor has entered, and why they cannot enter more."""

    name: str
    own: list[ItemRow]
    refusal: Forbidden | None


def desk(picture_set: PictureSet, visitor: Visitor) -> Desk:
    voter = ballots.identify(picture_set, visitor)
    name = guests.name_of(picture_set, voter.key) if voter else ""
    own = listing.entered_by(picture_set, voter.key) if voter else []
    try:
        admit(picture_set, visitor)
    except Forbidden as refusal:
        return Desk(name, own, refusal)
    return Desk(name, own, None)


def admit(
    picture_set: PictureSet, visitor: Visitor, replacing: str | None = None
) -> tuple[str, Item | None]:
    """Raises unless the visitor may enter a picture. Gives their key and the entry to replace."""
    if not picture_set.takes_entries:
        raise Forbidden(_NOT_NOW, "no_entries")
    key = _key(picture_set, visitor)
    replaced = _changeable(picture_set, key, replacing) if replacing else None
    if not replaced and len(listing.entered_by(picture_set, key)) >= picture_set.entries_per_voter:
        raise Forbidden(_ALL_USED, "entry_quota")
    waiting = listing.unapproved_counts().get(picture_set.id, 0)
    adds_to_queue = not (replaced and replaced.review == WAITING)
    if adds_to_queue and waiting >= site().settings["MAX_WAITING_ENTRIES"]:
        raise Forbidden(_QUEUE_FULL, "queue_full")
    return key, replaced


def enter(slug: str, visitor: Visitor, sent: Sent, replacing: str | None = None) -> str:
    """Returns the new picture's id. A replaced entry goes only if this one is taken."""
    picture_set = sets.find(slug)
    key, _ = admit(picture_set, visitor, replacing)
    title = one_line(sent.title)
    credit = guests.name_of(picture_set, key) if sent.credit is None else one_line(sent.credit)
    if max(len(title), len(credit)) > LONGEST_LABEL:
        raise Invalid(_TOO_LONG)

    def settle(now: PictureSet, item: Item) -> None:
        # Again, under the set's lock: much may have changed while the picture was rendered.
        item.entrant, replaced = admit(now, visitor, replacing)
        item.title, item.credit = title or item.title, credit
        named = update(Contender).filter_by(id=item.contender_id).values(title=item.title)
        db.session.execute(named)
        editing.set_review([item], WAITING)
        if replaced:
            editing.delete_rows(now, [replaced])

    outcome = adding.add_alone(picture_set, *_as_file(sent), settle)
    if outcome.status == "duplicate":
        raise Conflict(_REPEATED, "duplicate")
    if outcome.status == "rejected":
        raise Invalid(outcome.reason, "unusable_file")
    if replacing:
        media.discard([replacing])
    return outcome.id


def withdraw(slug: str, visitor: Visitor, public_id: str) -> None:
    with sets.changing(slug) as picture_set:
        item = _changeable(picture_set, _key(picture_set, visitor), public_id)
        editing.delete_rows(picture_set, [item])
    media.discard([public_id])


def assign(slug: str, public_ids: Sequence[str], guest_id: int | None) -> int:
    """Says whose the pictures are, or that they are nobody's. Returns how many were found."""
    with sets.changing(slug) as picture_set:
        guest = select(Voter.key).where(guests.of(picture_set), Voter.id == guest_id)
        if (key := db.session.scalar(guest)) is None and guest_id is not None:
            raise Invalid("That guest's invitation has been cancelled.")
        owned = update(Item).where(listing.among(picture_set, public_ids)).values(entrant=key)
        return len(db.session.execute(owned.returning(Item.id)).all())


def assign_by_credit(slug: str, public_ids: Sequence[str]) -> int:
    """Gives each picture to the one guest whose name is its credit. Returns how many had one."""
    with sets.changing(slug) as picture_set:
        keys: dict[str, str | None] = {}
        for guest in db.session.scalars(select(Voter).where(guests.of(picture_set))):
            keys[folded(guest.label)] = None if folded(guest.label) in keys else guest.key
        items = db.session.scalars(select(Item).where(listing.among(picture_set, public_ids)))
        matched = [item for item in items if keys.get(folded(item.credit))]
        for item in matched:
            item.entrant = keys[folded(item.credit)]
    return len(matched)


def limits(is_from_a_camera: bool = True) -> Limits:
    settings, usual = site().settings, media.limits()
    pixels = min(usual.max_pixels, settings["MAX_ENTRY_PIXELS"])
    return dataclasses.replace(
        usual,
        max_file_bytes=min(usual.max_file_bytes, settings["MAX_ENTRY_BYTES"]),
        max_pixels=pixels if is_from_a_camera else min(pixels, _OTHER_PIXELS),
        max_frames=min(usual.max_frames, _MOST_FRAMES),
    )


def _as_file(sent: Sent) -> tuple[SourceFile, Limits]:
    """Never unpacked, whatever it is."""
    size = sent.stream.seek(0, io.SEEK_END)
    sent.stream.seek(0)
    head = sent.stream.read(HEAD_BYTES)
    if head.startswith(b"PK"):
        raise Invalid("This is a zip or a document. Send one picture at a time.", "unusable_file")
    try:
        allowed = limits(picture_format(head) in _CAMERA_FORMATS)
    except Refused as refusal:
        raise Invalid(str(refusal), "unusable_file") from None

    def read() -> bytes:
        sent.stream.seek(0)
        return read_within_limit(sent.stream, size, allowed)

    name = clean_path(sent.filename).rpartition("/")[2][-LONGEST_LABEL:]
    return SourceFile(name, size, read), allowed


def _key(picture_set: PictureSet, visitor: Visitor) -> str:
    if voter := ballots.identify(picture_set, visitor):
        return voter.key
    if picture_set.invite_only:
        raise Forbidden(_NOT_INVITED, "invitation")
    raise Forbidden(_NO_COOKIE)


def _changeable(picture_set: PictureSet, key: str, public_id: str) -> Item:
    own = select(Item).where(listing.among(picture_set, [public_id]), Item.entrant == key)
    if (item := db.session.scalar(own)) is None:
        raise NotFound(_NOT_YOURS)
    if not picture_set.is_early:
        raise Forbidden(_TOO_LATE, "too_late")
    return item

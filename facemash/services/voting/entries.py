"""Pictures that visitors enter. Each waits, hidden, until a maintainer approves it."""

import dataclasses
import io
from typing import IO, NamedTuple

from facemash.db.models import Item
from facemash.errors import Conflict, Forbidden, Invalid, Problem, translatable
from facemash.imaging import Limits, Refused
from facemash.imaging.files.formats import HEAD_BYTES, picture_format
from facemash.intake import SourceFile
from facemash.intake.names import clean_path
from facemash.intake.source_file import read_within_limit
from facemash.services import access, sets
from facemash.services.access import Visitor
from facemash.services.items import adding, editing, listing, media
from facemash.services.items.listing import WAITING, ItemRow
from facemash.services.sets import PictureSet, guests
from facemash.services.sets.voter_keys import VoterKey
from facemash.services.site import site
from facemash.text import one_line

LONGEST_LABEL = 200
# No phone makes a larger PNG or WebP, and a few kilobytes of one can unpack to gigabytes.
_CAMERA_FORMATS = ("JPEG", "HEIC")
_OTHER_PIXELS = 50_000_000
_MOST_FRAMES = 100

_TOO_LONG = translatable("A title or a credit can have at most 200 characters.")
_QUEUE_FULL = translatable("Too many entries are waiting for approval. Try again later.")
_REPEATED = translatable("That picture has already been entered.")


class Sent(NamedTuple):
    filename: str
    stream: IO[bytes]
    title: str = ""
    # None for the guest's name.
    credit: str | None = None


class EntryStatus(NamedTuple):
    """What one visitor has entered, what of it they can change, and why they cannot enter more."""

    name: str
    own: list[ItemRow]
    changeable: list[ItemRow]
    refusal: Problem | None


def status(picture_set: PictureSet, visitor: Visitor) -> EntryStatus:
    voter = access.voter_of(picture_set, visitor)
    name = guests.name_of(picture_set, voter.key) if voter else ""
    own = listing.entered_by(picture_set, voter.key) if voter else []
    changeable = [row for row in own if not access.refusal_to_change(picture_set, visitor, row)]
    return EntryStatus(name, own, changeable, _refusal(picture_set, visitor))


def admit(picture_set: PictureSet, visitor: Visitor, replacing: str | None = None) -> VoterKey:
    """Raises unless the visitor may enter a picture."""
    replaced = _entry(picture_set, replacing) if replacing else None
    access.require(_refusal(picture_set, visitor, replaced))
    voter = access.voter_of(picture_set, visitor)
    assert voter is not None
    return voter.key


def enter(slug: str, visitor: Visitor, sent: Sent, replacing: str | None = None) -> str:
    """Returns the new picture's id. A replaced entry goes only if this one is taken."""
    picture_set = sets.find(slug)
    key = admit(picture_set, visitor, replacing)
    title = one_line(sent.title)
    credit = guests.name_of(picture_set, key) if sent.credit is None else one_line(sent.credit)
    if max(len(title), len(credit)) > LONGEST_LABEL:
        raise Invalid(_TOO_LONG)

    def settle(now: PictureSet, item: Item) -> None:
        # Again, under the set's lock: much may have changed while the picture was rendered.
        item.entrant, item.entered = admit(now, visitor, replacing), True
        item.title, item.credit = title or item.title, credit
        editing.set_review([item], WAITING)
        if replacing:
            editing.delete_rows(now, [replacing])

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
        access.require(
            access.refusal_to_change(picture_set, visitor, _entry(picture_set, public_id))
        )
        editing.delete_rows(picture_set, [public_id])
    media.discard([public_id])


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


def _refusal(
    picture_set: PictureSet, visitor: Visitor, replaced: ItemRow | None = None
) -> Problem | None:
    if refusal := access.refusal_to_enter(picture_set, visitor, replaced):
        return refusal
    waiting = listing.unapproved_counts().get(picture_set.id, 0)
    adds_to_queue = not (replaced and replaced.review == WAITING)
    if adds_to_queue and waiting >= site().settings["MAX_WAITING_ENTRIES"]:
        return Forbidden(_QUEUE_FULL, "queue_full")
    return None


def _entry(picture_set: PictureSet, public_id: str) -> ItemRow:
    if not (found := listing.existing(picture_set, [public_id])):
        raise access.no_such_entry()
    return found[0]

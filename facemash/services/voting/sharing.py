"""The link to a voter's favourites. It holds them itself, signed, and nothing about the voter."""

import base64

from facemash.errors import Conflict, NotFound, translatable
from facemash.imaging import render_collage
from facemash.services import access
from facemash.services.items import media
from facemash.services.sets import PictureSet, cache
from facemash.services.site import site
from facemash.services.voting import favourites
from facemash.services.voting.favourites import Picks

_ID_BYTES = 12


def token_for(picture_set: PictureSet, picks: Picks) -> str:
    if not access.may_share(picture_set):
        raise _gone()
    if not picks.items:
        raise Conflict(translatable("Make a few choices, and your favourites will be here."))
    best = "".join(item.id for item in picks.items[: favourites.TOP])
    ids = base64.urlsafe_b64encode(bytes.fromhex(best)).decode()
    agreement = "" if picks.agreement is None else round(100 * picks.agreement)
    body = f"{ids}.{picks.votes}.{agreement}"
    return f"{body}.{site().sign('favourites', picture_set.slug, body)}"


def read(picture_set: PictureSet, token: str) -> Picks:
    """The favourites as they were shared, less whatever has been hidden since."""
    body, _, signature = token.rpartition(".")
    if not site().verify(signature, "favourites", picture_set.slug, body):
        raise _gone()
    packed, votes, agreement = body.split(".")
    ids = base64.urlsafe_b64decode(packed).hex(" ", _ID_BYTES).split()
    items = favourites.named(picture_set, access.STRANGER, ids)
    if not (items and access.may_share(picture_set)):
        raise _gone()
    shows_agreement = agreement and access.shows_changes(picture_set)
    return Picks(int(votes), items, int(agreement) / 100 if shows_agreement else None)


def preview(picture_set: PictureSet, picks: Picks) -> bytes:
    """A JPEG of what `read` returned."""
    if picture_set.texts:
        raise _gone()
    ids = [item.id for item in picks.items]

    def draw() -> bytes:
        return render_collage([media.rendition(item, "small") for item in ids])

    return cache.get(picture_set, ("collage", *ids), draw, follows=())


def _gone() -> NotFound:
    return NotFound(translatable("There is nothing at this address."))

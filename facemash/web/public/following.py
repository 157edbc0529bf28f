"""Who a link says the voter is, and the way on to the next set as that same person."""

import re
from contextlib import suppress

from flask import redirect, request, session, url_for
from werkzeug import Response

from facemash.errors import NotFound
from facemash.services import sets
from facemash.services.sets import PictureSet
from facemash.services.voting import invitations
from facemash.text import storable
from facemash.web import identity
from facemash.web.public.blueprint import pages
from facemash.web.throttle import throttle

# Braces are what is left when a platform has not filled its placeholder in.
_PARTICIPANT = re.compile(r"[^{}\n\t]{1,100}")


def read_participant(picture_set: PictureSet) -> bool:
    """False if the link has the set's parameter, but no usable id in it."""
    name = picture_set.voter_parameter
    if not name or (given := request.args.get(name)) is None:
        return True
    if not _PARTICIPANT.fullmatch(given := storable(given)):
        return False
    if given != identity.visitor(picture_set.slug).participant:
        throttle().spend("NEW_VOTERS")
        identity.accept_participant(picture_set.slug, given)
        # Someone else may have read the introduction on this device.
        session["started"] = [
            slug for slug in session.get("started", []) if slug != picture_set.slug
        ]
    return True


@pages.app_template_global()
def following_set(picture_set: PictureSet) -> PictureSet | None:
    """If the visitor may see it."""
    with suppress(NotFound):
        if picture_set.next_set and picture_set.next_set != picture_set.slug:
            return identity.visible_set(picture_set.next_set)
    return None


@pages.get("/s/<slug>/next")
def go_on(slug: str) -> Response:
    if (following := following_set(identity.visible_set(slug))) is None:
        raise sets.no_such_set()
    who = identity.visitor(slug)
    if who.invitation and invitations.recognise(following, who.invitation):
        identity.accept_invitation(following.slug, who.invitation)
    if who.participant:
        identity.accept_participant(following.slug, who.participant)
    page = ".entry_page" if following.stage == "entries" and following.takes_entries else ".vote"
    return redirect(url_for(page, slug=following.slug), 303)

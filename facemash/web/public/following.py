"""Who a link says the voter is, and the way on to the next set as that same person."""

import re

from flask import redirect, request, url_for
from werkzeug import Response

from facemash.services import access, sets
from facemash.services.sets import PictureSet
from facemash.text import storable
from facemash.web import embedding, identity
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
    if given != identity.visitor().participant:
        throttle().spend("NEW_VOTERS")
        identity.accept_participant(picture_set.slug, given)
    return True


@pages.get("/s/<slug>/next")
@embedding.may_be_framed
def go_on(slug: str) -> Response:
    visitor = identity.visitor()
    if (following := access.next_set(identity.visible_set(slug), visitor)) is None:
        raise sets.no_such_set()
    if visitor.participant:
        identity.accept_participant(following.slug, visitor.participant)
    page, query = ".vote", embedding.frame_query()
    if query.get("pass"):
        page, query["pass"] = ".embedded_vote", identity.pass_for(following.slug)
    if following.stage == "entries" and following.takes_entries:
        page = ".entry_page"
    return redirect(url_for(page, slug=following.slug, **query), 303)

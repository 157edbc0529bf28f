"""Opening a guest's card."""

from flask import flash, redirect, render_template, request
from flask_babel import gettext
from werkzeug import Response

from facemash.services import access
from facemash.services.sets import PictureSet, guests
from facemash.services.voting import invitations
from facemash.web import identity
from facemash.web.embedding import is_framed, may_be_framed, page_url
from facemash.web.public.blueprint import pages
from facemash.web.public.vote import back_to_vote
from facemash.web.throttle import throttle


@pages.app_template_global()
def guest_name(picture_set: PictureSet) -> str | None:
    """None for anyone but a guest, and empty for one whose invitation has no name."""
    voter = picture_set.invite_only and access.voter_of(picture_set, identity.visitor())
    return guests.name_of(picture_set, voter.key) if voter else None


@pages.get("/s/<slug>/join")
@may_be_framed
def code_form(slug: str) -> Response | str:
    """For a second guest on one device."""
    picture_set = identity.visible_set(slug)
    if not picture_set.invite_only:
        return back_to_vote(slug)
    return render_template("public/code.html", picture_set=picture_set)


@pages.post("/s/<slug>/join")
@may_be_framed
def type_code(slug: str) -> Response | str:
    return join(slug, request.form["code"])


@pages.get("/s/<slug>/join/<code>")
def join(slug: str, code: str) -> Response | str:
    picture_set = identity.visible_set(slug)
    throttle().check("WRONG_CODES")
    if cards := invitations.open_card(picture_set, identity.visitor(), code):
        identity.accept_cards(cards)
    else:
        throttle().spend("WRONG_CODES")
        flash(gettext("That code is not one of this set's. Check it and try again."), "error")
        # Or they would go on as the guest who had this device before.
        if guest_name(picture_set) is not None:
            return (
                code_form(slug) if is_framed() else redirect(page_url(".code_form", slug=slug), 303)
            )
    if picture_set.is_early and picture_set.takes_entries and not is_framed():
        return redirect(page_url(".entry_page", slug=slug), 303)
    return back_to_vote(slug)

"""Accepting an invitation, and reporting a picture."""

from flask import flash, redirect, render_template, request, session, url_for
from flask_babel import gettext
from werkzeug import Response

from facemash.services.items import media
from facemash.services.sets import PictureSet, guests
from facemash.services.voting import invitations, reports
from facemash.web import embedding, identity
from facemash.web.public.blueprint import pages
from facemash.web.public.vote import back_to_vote
from facemash.web.throttle import throttle


@pages.app_template_global()
def guest_name(picture_set: PictureSet) -> str | None:
    """None for anyone but a guest, and empty for one whose invitation has no name."""
    code = identity.visitor(picture_set.slug).invitation if picture_set.invite_only else None
    if code is None or not invitations.recognise(picture_set, code):
        return None
    return guests.name_of(picture_set, guests.INVITED + code)


@pages.get("/s/<slug>/join")
def code_form(slug: str) -> Response | str:
    """For a second guest on one device."""
    picture_set = identity.visible_set(slug)
    if not picture_set.invite_only:
        return redirect(url_for(".vote", slug=slug), 303)
    return render_template("public/code.html", picture_set=picture_set)


@pages.post("/s/<slug>/join")
def type_code(slug: str) -> Response | str:
    return join(slug, request.form["code"])


@pages.get("/s/<slug>/join/<code>")
def join(slug: str, code: str) -> Response | str:
    picture_set = identity.visible_set(slug)
    throttle().check("WRONG_CODES")
    if known := invitations.recognise(picture_set, code):
        if known != identity.visitor(slug).invitation:
            # What the last guest could undo, or has agreed to, is not this one's.
            session.pop("undoable", None)
            session.pop("started", None)
        identity.accept_invitation(slug, known)
    else:
        throttle().spend("WRONG_CODES")
        flash(gettext("That code is not one of this set's. Check it and try again."), "error")
        # Or they would go on as the guest who had this device before.
        if guest_name(picture_set) is not None:
            again = redirect(url_for(".code_form", slug=slug), 303)
            return code_form(slug) if embedding.is_framed() else again
    if picture_set.is_early and picture_set.takes_entries and not embedding.is_framed():
        return redirect(url_for(".entry_page", slug=slug), 303)
    return back_to_vote(slug)


@pages.get("/s/<slug>/report")
def report_form(slug: str) -> str:
    shown = [item for item in request.args.getlist("item")[:2] if media.PUBLIC_ID.fullmatch(item)]
    if not shown:
        raise media.no_such_picture()
    return render_template(
        "public/report.html",
        picture_set=identity.visible_set(slug),
        shown=shown,
        longest=reports.LONGEST_REASON,
    )


@pages.post("/s/<slug>/report")
def report(slug: str) -> Response | str:
    throttle().spend("REPORTS")
    visitor = identity.visitor(slug, enrol=True)
    reports.submit(slug, visitor, request.form["item"], request.form.get("reason", ""))
    flash(gettext("Thank you. The organisers will look at it."))
    return back_to_vote(slug)

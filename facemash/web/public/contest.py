"""Accepting an invitation, and reporting a picture."""

from flask import flash, redirect, render_template, request, url_for
from flask_babel import gettext
from werkzeug import Response

from facemash.services.items import media
from facemash.services.voting import invitations, reports
from facemash.web import identity
from facemash.web.public.blueprint import pages
from facemash.web.throttle import throttle


@pages.post("/s/<slug>/join")
def type_code(slug: str) -> Response:
    return join(slug, request.form["code"])


@pages.get("/s/<slug>/join/<code>")
def join(slug: str, code: str) -> Response:
    picture_set = identity.visible_set(slug)
    throttle().check("WRONG_CODES")
    if known := invitations.recognise(picture_set, code):
        identity.accept_invitation(slug, known)
    else:
        throttle().spend("WRONG_CODES")
        flash(gettext("That code is not one of this set's. Check it and try again."), "error")
    return redirect(url_for(".vote", slug=slug), 303)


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
def report(slug: str) -> Response:
    throttle().spend("REPORTS")
    visitor = identity.visitor(slug, enrol=True)
    reports.submit(slug, visitor, request.form["item"], request.form.get("reason", ""))
    flash(gettext("Thank you. The organisers will look at it."))
    return redirect(url_for(".vote", slug=slug), 303)

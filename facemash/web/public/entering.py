"""The page on which a visitor enters pictures, and sees what became of them."""

from flask import flash, redirect, render_template, request, url_for
from flask_babel import gettext
from werkzeug import Response

from facemash.errors import Conflict, Forbidden, Invalid, NotFound, Problem, translatable
from facemash.services.sets import PictureSet
from facemash.services.voting import entries
from facemash.web import identity, uploads
from facemash.web.language import current_language
from facemash.web.public.blueprint import pages
from facemash.web.security import csrf

_UNCONFIRMED = translatable("Tick the box to confirm that you may use this picture.")


@pages.get("/s/<slug>/enter")
def entry_page(slug: str) -> str:
    return _page(identity.visible_set(slug))


@pages.post("/s/<slug>/enter")
def enter(slug: str) -> Response | tuple[str, int]:
    picture_set, visitor = identity.visible_set(slug), identity.visitor(slug)
    replacing = request.args.get("replace")
    try:
        uploads.allow_entry(slug, visitor, replacing)
    except (Forbidden, NotFound) as refusal:
        return _page(picture_set, refusal), refusal.status
    csrf.protect()
    try:
        if "rights" not in request.form:
            raise Invalid(_UNCONFIRMED)
        entries.enter(slug, visitor, uploads.sent_entry(), replacing)
    except (Invalid, Conflict, Forbidden, NotFound) as refusal:
        return _page(identity.visible_set(slug), refusal, request.form), refusal.status
    flash(gettext("Your picture has arrived. It waits for the organisers' approval."))
    return redirect(url_for(".entry_page", slug=slug), 303)


@pages.post("/s/<slug>/withdraw")
def withdraw_entry(slug: str) -> Response:
    try:
        entries.withdraw(slug, identity.visitor(slug), request.form["item"])
        flash(gettext("That picture is withdrawn."))
    except (Forbidden, NotFound) as refusal:
        flash(gettext(refusal.message), "error")
    return redirect(url_for(".entry_page", slug=slug), 303)


def _page(picture_set: PictureSet, refusal: Problem | None = None, typed: object = None) -> str:
    visitor = identity.visitor(picture_set.slug, enrol=not picture_set.invite_only)
    desk = entries.desk(picture_set, visitor)
    changeable = desk.own if picture_set.is_early and picture_set.takes_entries else []
    return render_template(
        "public/enter.html",
        picture_set=picture_set,
        desk=desk,
        replacing=next((row for row in changeable if row.id == request.args.get("replace")), None),
        error=refusal and _in_words(refusal),
        typed=typed or {},
        limits=entries.limits(),
        other_limits=entries.limits(is_from_a_camera=False),
        too_large=uploads.too_large_to_enter(),
    )


def _in_words(refusal: Problem) -> str:
    if refusal.code != "unusable_file":
        return str(gettext(refusal.message))
    # The exact cause exists in English only.
    cause = refusal.message if current_language() == "en" else ""
    advice = gettext("Send one JPEG, HEIC, PNG or WebP picture, within the limits below.")
    return " ".join([gettext("That file could not be entered."), cause or advice])

"""Listing, creating, changing and deleting sets."""

from flask import flash, render_template, request
from werkzeug import Response

from facemash.errors import Clash, FieldProblems, NotFound, Repeated
from facemash.services import sets, submissions
from facemash.services.items import listing
from facemash.services.maintenance import set_editing
from facemash.services.sets import PictureSet
from facemash.services.voting import reports
from facemash.web.admin.blueprint import back_to, pages, submission
from facemash.web.admin.forms import NewSetForm
from facemash.web.admin.settings_form import SettingsForm


@pages.get("")
def index() -> str:
    every = sets.every_set()
    return render_template(
        "admin/index.html",
        sets=every,
        sizes={picture_set.id: listing.visible_count(picture_set) for picture_set in every},
        reports=reports.counts(),
        covers={each.id: listing.covers(each, 1, for_maintainer=True) for each in every},
    )


@pages.get("/")
def index_with_slash() -> Response:
    return back_to(".index")


@pages.route("/new", methods=["GET", "POST"])
def new_set() -> Response | str:
    form = NewSetForm()
    if form.validate_on_submit():
        with form.marking_refusals():
            return back_to(".pictures", slug=_create(form))
    return render_template("admin/new_set.html", form=form)


@pages.route("/sets/<slug>/settings", methods=["GET", "POST"])
def settings(slug: str) -> Response | str:
    picture_set = sets.find(slug)
    form = SettingsForm(picture_set)
    if form.validate_on_submit():
        with form.marking_refusals():
            edits = form.edits()
            try:
                changed = set_editing.edit(slug, edits)
            except FieldProblems as refusal:
                for clash in refusal.problems:
                    assert isinstance(clash, Clash)
                    form.mark_clash(clash)
            else:
                flash(_saved_message(picture_set, changed, "closes_at" in edits))
                return back_to(".settings", slug=slug)
    form.catch_up()
    return render_template("admin/settings.html", picture_set=picture_set, form=form)


@pages.get("/sets/<slug>/delete")
def confirm_deleting_set(slug: str) -> str:
    return render_template("admin/delete_set.html", picture_set=sets.find(slug))


@pages.post("/sets/<slug>/delete")
def delete_set(slug: str) -> Response:
    try:
        title = sets.find(slug).title
        set_editing.delete(slug)
        flash(f"{title} is deleted.")
    except NotFound:
        if "set_id" not in request.form:
            raise
        flash("That set has been deleted already.")
    return back_to(".index")


def _create(form: NewSetForm) -> str:
    """The new set's slug."""
    chosen = {"title": form.title.data, "preset": form.preset.data}
    slug = (form.slug.data or "").strip()
    key = submission(chosen, slug)
    try:
        return set_editing.create(slug or set_editing.free_slug(form.title.data), chosen, key).slug
    except Repeated as repeat:
        return submissions.outcome_of(repeat.key)


def _saved_message(before: PictureSet, after: PictureSet, closing_was_edited: bool) -> str:
    if after.status == "open" and not after.is_open:
        return "Saved. The closing time has passed, so voting is closed."
    if before.closes_at and not after.closes_at and not closing_was_edited:
        return "Saved. The closing time had passed, so it was removed to reopen voting."
    return "Saved."

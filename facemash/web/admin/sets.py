"""Listing, creating, changing and deleting sets."""

from flask import flash, render_template, request
from werkzeug import Response

from facemash.services import items, reports, set_editing, sets
from facemash.web.admin.blueprint import back_to, flashing_refusals, pages
from facemash.web.admin.forms import NewSetForm, SettingsForm


@pages.get("")
def index() -> str:
    every = sets.every_set()
    return render_template(
        "admin/index.html",
        sets=every,
        sizes=items.visible_counts(),
        reports=reports.counts(),
        covers={pictures.id: items.covers(pictures, 1) for pictures in every},
    )


@pages.get("/")
def index_with_slash() -> Response:
    return back_to(".index")


@pages.route("/new", methods=["GET", "POST"])
def new_set() -> Response | str:
    form = NewSetForm()
    if form.validate_on_submit():
        with flashing_refusals():
            slug = (form.slug.data or "").strip() or set_editing.free_slug(form.title.data)
            set_editing.create(slug, {"title": form.title.data, "preset": form.preset.data})
            return back_to(".pictures", slug=slug)
    return render_template("admin/new_set.html", form=form)


@pages.route("/sets/<slug>/settings", methods=["GET", "POST"])
def settings(slug: str) -> Response | str:
    pictures = sets.find(slug)
    form = SettingsForm.of(pictures)
    if form.validate_on_submit():
        with flashing_refusals():
            changed = set_editing.change(slug, form.changes())
            if changed.status == "open" and not changed.is_open:
                flash("Saved. The closing time has passed, so voting is closed.")
            else:
                flash("Saved.")
            return back_to(".settings", slug=slug)
    return render_template("admin/settings.html", pictures=pictures, form=form)


@pages.route("/sets/<slug>/delete", methods=["GET", "POST"])
def delete_set(slug: str) -> Response | str:
    pictures = sets.find(slug)
    if request.method != "POST":
        return render_template("admin/delete_set.html", pictures=pictures)
    set_editing.delete(slug)
    flash(f"{pictures.title} is deleted.")
    return back_to(".index")

"""The page on which a maintainer makes the site theirs."""

from flask import flash, render_template, request
from flask_wtf.file import FileField
from werkzeug import Response
from wtforms import BooleanField, ColorField, RadioField, SelectChoice, StringField

from facemash.errors import Clash, FieldProblems
from facemash.services.items import media
from facemash.services.maintenance import branding
from facemash.services.sets.edits import Edit, fingerprint
from facemash.web.admin.blueprint import back_to, pages
from facemash.web.admin.forms import REQUIRED, Form, clash_message

_TYPED = ("name", "accent", "home", "backdrop")


class LookForm(Form):
    name = StringField("Name", REQUIRED)
    accent = ColorField("Accent colour", description="Adjusted until it reads in light and dark.")
    home = StringField("Link home", description="Optional. Your own site, linked from every page.")
    logo = FileField("Logo", description="Any picture; a transparent PNG looks best.")
    remove_logo = BooleanField("Remove the logo")
    backdrop = RadioField(
        "Transparent artwork stands on",
        choices=[
            SelectChoice("checks", "Chequerboard|Shows both black and white."),
            SelectChoice("white", "White|Like paper."),
            SelectChoice("black", "Black|Like a screen."),
        ],
    )


@pages.route("/site", methods=["GET", "POST"])
def look() -> Response | str:
    stored = branding.current()
    form = LookForm(data={name: getattr(stored, name) for name in _TYPED})
    shown = {
        name: request.form.get(f"shown-{name}") or fingerprint(getattr(stored, name))
        for name in _TYPED
    }
    if form.validate_on_submit():
        every = {name: Edit(form[name].data or "", shown[name]) for name in _TYPED}
        edits = {name: edit for name, edit in every.items() if edit.is_change}
        logo = form.logo.data.read(media.limits().max_file_bytes + 1) if form.logo.data else None
        with form.marking_refusals():
            try:
                branding.edit(edits, logo, form.remove_logo.data)
            except FieldProblems as refusal:
                for clash in refusal.problems:
                    assert isinstance(clash, Clash)
                    form[str(clash.field)].errors.append(clash_message(str(clash.stored)))
                    # They have now seen it, so saving again replaces it.
                    shown[str(clash.field)] = fingerprint(clash.stored)
            else:
                flash("Saved.")
                return back_to(".look")
    return render_template("admin/look.html", form=form, shown=shown)

"""Running a contest: sharing, invitations, reports, the projector and the reveal."""

import math

from flask import flash, render_template, request
from werkzeug import Response

from facemash.errors import Repeated
from facemash.services import sets
from facemash.services.maintenance import set_editing
from facemash.services.ranking import places, standings
from facemash.services.voting import invitations, reports
from facemash.web import links
from facemash.web.admin.blueprint import back_to, pages, submission
from facemash.web.admin.forms import InvitationsForm
from facemash.web.paging import requested_page

_REVEALED = 10


@pages.context_processor
def _for_the_tabs() -> dict[str, object]:
    return {"report_counts": reports.counts}


@pages.get("/sets/<slug>/share")
def share(slug: str) -> str:
    return _share_page(slug, InvitationsForm())


@pages.post("/sets/<slug>/invitations")
def invite(slug: str) -> Response | str:
    form = InvitationsForm()
    if form.validate():
        count = form.count.data
        with form.marking_refusals():
            try:
                invitations.issue(slug, count, submission(count))
                flash(f"Made {count:,}. Only people with an invitation can vote now.")
            except Repeated:
                flash(f"This form was sent twice. Made {count:,} the first time, and no more.")
            return back_to(".share", slug=slug)
    return _share_page(slug, form)


@pages.get("/sets/<slug>/invitations")
def invitation_cards(slug: str) -> str:
    picture_set = sets.find(slug)
    return render_template(
        "admin/invitations.html",
        picture_set=picture_set,
        issued=invitations.issued(picture_set),
        pager=requested_page(120),
        **_reach(),
    )


@pages.get("/sets/<slug>/reports")
def reports_page(slug: str) -> str:
    picture_set = sets.find(slug)
    by_picture: dict[str, list[reports.ReportRow]] = {}
    for report in reports.latest(picture_set):
        by_picture.setdefault(report.item_id, []).append(report)
    return render_template("admin/reports.html", picture_set=picture_set, by_picture=by_picture)


@pages.post("/sets/<slug>/reports/dismiss")
def dismiss_reports(slug: str) -> Response:
    newest_shown = request.form.get("until", math.inf, type=float)
    if reports.dismiss(slug, request.form["item"], newest_shown):
        flash("The reports that you saw are dismissed. That picture has been reported again since.")
    else:
        flash("The reports on that picture are dismissed.")
    return back_to(".reports_page", slug=slug)


@pages.get("/sets/<slug>/projector")
def projector(slug: str) -> str:
    return render_template("admin/projector.html", picture_set=sets.find(slug), **_reach())


@pages.get("/sets/<slug>/projector/count")
def live_count(slug: str) -> str:
    return render_template("admin/_count.html", picture_set=sets.find(slug))


@pages.get("/sets/<slug>/close")
def confirm_closing(slug: str) -> Response | str:
    picture_set = sets.find(slug)
    if not picture_set.is_open:
        return back_to(".reveal", slug=slug)
    return render_template("admin/close_voting.html", picture_set=picture_set)


@pages.post("/sets/<slug>/close")
def close_voting(slug: str) -> Response:
    set_editing.change(slug, {"status": "closed"})
    return back_to(".reveal", slug=slug)


@pages.get("/sets/<slug>/reveal")
def reveal(slug: str) -> str:
    picture_set = sets.find(slug)
    ranking = standings.refitted(picture_set)
    rows = places.shared(ranking.rows[:_REVEALED], picture_set.order)
    # A picture that nobody has judged leads only by its starting rating.
    if rows and not rows[0].wins + rows[0].ties + rows[0].losses:
        rows = []
    return render_template("admin/reveal.html", picture_set=picture_set, ranking=ranking, rows=rows)


@pages.post("/sets/<slug>/publish")
def publish(slug: str) -> Response:
    set_editing.change(slug, {"results": "public"})
    return back_to("public.ranking", slug=slug)


def _share_page(slug: str, form: InvitationsForm) -> str:
    picture_set = sets.find(slug)
    issued = invitations.issued(picture_set)
    return render_template(
        "admin/share.html", picture_set=picture_set, issued=issued, form=form, **_reach()
    )


def _reach() -> dict[str, object]:
    """A machine on several networks has several addresses; `?via=` picks one by its place."""
    reach = links.reach()
    via = request.args.get("via", 0, type=int) % len(reach.roots)
    return {"reach": reach, "via": via, "root": reach.roots[via]}

"""Running a contest: sharing, invitations, reports, the projector and the reveal."""

from flask import flash, render_template, request
from werkzeug import Response

from facemash.services import invitations, rankings, reports, set_editing, sets
from facemash.web import links
from facemash.web.admin.blueprint import back_to, flashing_refusals, pages
from facemash.web.paging import requested_page

_REVEALED = 10


@pages.context_processor
def _for_the_tabs() -> dict[str, object]:
    return {"report_counts": reports.counts}


@pages.get("/sets/<slug>/share")
def share(slug: str) -> str:
    pictures = sets.find(slug)
    issued = invitations.issued(pictures)
    return render_template("admin/share.html", pictures=pictures, issued=issued, **_reach())


@pages.post("/sets/<slug>/invitations")
def invite(slug: str) -> Response:
    with flashing_refusals():
        made = invitations.issue(slug, request.form.get("count", 0, type=int))
        flash(f"Made {len(made):,}. Only people with an invitation can vote now.")
    return back_to(".share", slug=slug)


@pages.get("/sets/<slug>/invitations")
def invitation_cards(slug: str) -> str:
    pictures = sets.find(slug)
    return render_template(
        "admin/invitations.html",
        pictures=pictures,
        issued=invitations.issued(pictures),
        pager=requested_page(120),
        **_reach(),
    )


@pages.get("/sets/<slug>/reports")
def reports_page(slug: str) -> str:
    pictures = sets.find(slug)
    return render_template("admin/reports.html", pictures=pictures, rows=reports.latest(pictures))


@pages.post("/sets/<slug>/reports/dismiss")
def dismiss_reports(slug: str) -> Response:
    reports.dismiss(slug, request.form["item"])
    flash("The reports on that picture are dismissed.")
    return back_to(".reports_page", slug=slug)


@pages.get("/sets/<slug>/projector")
def projector(slug: str) -> str:
    return render_template("admin/projector.html", pictures=sets.find(slug), **_reach())


@pages.get("/sets/<slug>/projector/count")
def live_count(slug: str) -> str:
    return render_template("admin/_count.html", pictures=sets.find(slug))


@pages.post("/sets/<slug>/close")
def close_voting(slug: str) -> Response:
    set_editing.change(slug, {"status": "closed"})
    return back_to(".reveal", slug=slug)


@pages.get("/sets/<slug>/reveal")
def reveal(slug: str) -> str:
    pictures = sets.find(slug)
    ranking = rankings.afresh(pictures)
    return render_template(
        "admin/reveal.html", pictures=pictures, ranking=ranking, rows=ranking.rows[:_REVEALED]
    )


@pages.post("/sets/<slug>/publish")
def publish(slug: str) -> Response:
    set_editing.change(slug, {"results": "public"})
    return back_to("public.ranking", slug=slug)


def _reach() -> dict[str, object]:
    """A machine on several networks has several addresses; `?via=` picks one by its place."""
    reach = links.reach()
    via = request.args.get("via", 0, type=int) % len(reach.roots)
    return {"reach": reach, "via": via, "root": reach.roots[via]}

"""The list of a set's voters, where one is excluded or restored."""

from flask import flash, render_template, request
from werkzeug import Response

from facemash.services import sets
from facemash.services.voting import voters
from facemash.web.admin.blueprint import back_to, pages
from facemash.web.paging import requested_page


@pages.get("/sets/<slug>/voters")
def voters_page(slug: str) -> str:
    picture_set, pager = sets.find(slug), requested_page(100)
    found = voters.page(picture_set, pager.size, pager.offset)
    return render_template("admin/voters.html", picture_set=picture_set, found=found, pager=pager)


@pages.post("/sets/<slug>/voters/<int:voter_id>")
def exclude_voter(slug: str, voter_id: int) -> Response:
    excluded = request.form["action"] == "exclude"
    voters.set_excluded(slug, voter_id, excluded)
    flash("That voter's votes no longer count." if excluded else "That voter's votes count again.")
    return back_to(".voters_page", slug=slug, page=request.args.get("page"))

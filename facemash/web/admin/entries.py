"""The queue of entries that wait for approval."""

from flask import flash, render_template, request
from werkzeug import Response

from facemash.errors import Invalid
from facemash.services import sets
from facemash.services.items import editing, listing
from facemash.web.admin.blueprint import back_to, flashing_refusals, pages
from facemash.web.paging import requested_page

_PER_PAGE = 500


@pages.get("/sets/<slug>/entries")
def entries_page(slug: str) -> str:
    picture_set, pager = sets.find(slug), requested_page(_PER_PAGE)
    return render_template(
        "admin/entries.html",
        picture_set=picture_set,
        waiting=listing.unapproved(picture_set, listing.WAITING, pager.size, pager.offset),
        declined=listing.unapproved(picture_set, listing.DECLINED, pager.size, pager.offset),
        most=max(
            listing.unapproved_counts(review).get(picture_set.id, 0)
            for review in (listing.WAITING, listing.DECLINED)
        ),
        pager=pager,
    )


@pages.post("/sets/<slug>/entries")
def review_entries(slug: str) -> Response:
    """Acts only on those that the page showed. An entry that was replaced since has a new id."""
    action, shown = request.form["action"], request.form.getlist("item")
    with flashing_refusals():
        if action == "delete":
            done, found = "Deleted", editing.delete(slug, shown, missing_ok=True)
        elif action in ("approve", "decline"):
            found = editing.set_approved(slug, shown, action == "approve", missing_ok=True)
            done = f"{action.capitalize()}d"
        else:
            raise Invalid("An entry can be approved, declined or deleted.")
        gone = len(set(shown)) - found
        flash(f"{done} {found:,}." + bool(gone) * f" {gone:,} had been withdrawn or replaced.")
    return back_to(".entries_page", slug=slug)

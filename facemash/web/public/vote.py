"""The voting page. Its script talks to the API; these forms are the way without one."""

from flask import flash, redirect, render_template, request, session, url_for
from flask_babel import gettext
from werkzeug import Response

from facemash.errors import Conflict, Forbidden, NotFound
from facemash.services import dealing, items, rankings, undo, voting
from facemash.services.dealing import Turn
from facemash.services.sets import PictureSet
from facemash.web import identity
from facemash.web.ballot_json import turn_json
from facemash.web.public.blueprint import pages


@pages.get("/s/<slug>")
def vote(slug: str) -> str:
    pictures = identity.visible_set(slug)
    return _page(pictures, dealing.next_turn(pictures, identity.visitor(slug, enrol=True)))


@pages.post("/s/<slug>")
def cast(slug: str) -> Response:
    visitor = identity.voter_at_the_ballot_box(slug)
    try:
        receipt = voting.cast(slug, visitor, request.form["token"], request.form["choice"])
    except (Conflict, Forbidden) as refusal:
        # A double click sends the form twice, and the first one counted.
        if refusal.code != "ballot_used":
            flash(gettext(refusal.message), "error")
    else:
        session["undoable"] = [*session.get("undoable", [])[-9:], [slug, receipt.vote_id]]
        session["changes"] = [change._asdict() for change in receipt.changes]
    return redirect(url_for(".vote", slug=slug), 303)


@pages.post("/s/<slug>/undo")
def take_back(slug: str) -> Response | str:
    visitor = identity.voter_at_the_ballot_box(slug)
    vote_id = request.form["vote"]
    session["undoable"] = [cast for cast in session.get("undoable", []) if str(cast[1]) != vote_id]
    try:
        turn = undo.undo(slug, visitor, vote_id)
    except (Conflict, Forbidden, NotFound) as refusal:
        flash(gettext(refusal.message), "error")
        return redirect(url_for(".vote", slug=slug), 303)
    return _page(identity.visible_set(slug), turn)


def _page(pictures: PictureSet, turn: Turn) -> str:
    undoable = [vote for slug, vote in session.get("undoable", []) if slug == pictures.slug]
    culling = pictures.preset == "cull"
    shows_meter = culling and identity.may_see_results(pictures)
    return render_template(
        "public/vote.html",
        pictures=pictures,
        turn=turn_json(turn),
        last_vote=undoable[-1] if undoable else None,
        changes=session.pop("changes", []),
        covers=items.covers(pictures, 1),
        can_throw_out=culling and identity.is_maintainer(),
        can_see_detail=culling or identity.is_maintainer(),
        scores=rankings.latest_scores(pictures) if shows_meter else None,
    )

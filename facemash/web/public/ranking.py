"""The live ranking. The page polls for its own middle part, and patches itself."""

from typing import NamedTuple

from flask import Response, render_template, request
from markupsafe import Markup

from facemash.errors import NotFound, translatable
from facemash.services.items import listing
from facemash.services.ranking import live_scores, scoring, standings, win_rates
from facemash.services.sets import PictureSet, memos
from facemash.web import downloads, identity, snapshots
from facemash.web.language import current_language
from facemash.web.paging import Pager, requested_page
from facemash.web.public.blueprint import pages

_ROWS = 50
_MATRIX_SIZE = 30


class View(NamedTuple):
    language: str
    # None for the order of the set's mode.
    sort: str | None
    pager: Pager


@pages.get("/s/<slug>/ranking")
def ranking(slug: str) -> str:
    picture_set = identity.set_with_results(slug)
    view = _requested_view()
    return render_template(
        "public/ranking.html",
        picture_set=picture_set,
        view=view,
        standings=Markup(_standings(picture_set, view).body.decode()),
        covers=listing.covers(picture_set, 1),
    )


@pages.get("/s/<slug>/ranking/live")
def live_ranking(slug: str) -> Response:
    snapshot = _standings(identity.set_with_results(slug), _requested_view())
    return snapshot.response("text/html; charset=utf-8")


@pages.get("/s/<slug>/meter")
def live_meter(slug: str) -> str:
    picture_set = identity.set_with_results(slug)
    scores = scoring.latest(picture_set)
    return render_template("public/_cull_meter.html", picture_set=picture_set, scores=scores)


@pages.get("/s/<slug>/ranking.<any(csv, json):file_format>")
def download_ranking(slug: str, file_format: str) -> Response:
    return downloads.table(identity.set_with_results(slug), "ranking", file_format)


@pages.get("/s/<slug>/breakdown")
def breakdown(slug: str) -> str:
    picture_set = identity.set_with_results(slug)
    if not picture_set.kind.has_prompts:
        raise NotFound(translatable("There is nothing at this address."))
    pager, is_maintainer = requested_page(_ROWS), identity.is_maintainer()
    found = memos.recall(picture_set, "breakdown", lambda: win_rates.breakdown(picture_set))

    def values() -> dict[str, object]:
        return {
            "contenders": standings.page(picture_set, _MATRIX_SIZE, 0, picture_set.order).rows,
            "found": found.value,
            "pager": pager,
            # Visitors may vote again, so they never see whose picture is whose.
            "outputs": win_rates.outputs(picture_set) if is_maintainer else {},
        }

    variant = pager, is_maintainer
    return render_template(
        "public/breakdown.html",
        picture_set=picture_set,
        win_rates=snapshots.fragment(found.of, "public/_win_rates.html", variant, values),
        pager=pager,
        prompt_count=len(found.value.prompts),
    )


def _requested_view() -> View:
    sort = request.args.get("sort")
    return View(
        current_language(), sort if sort in ("elo", "score") else None, requested_page(_ROWS)
    )


def _standings(picture_set: PictureSet, view: View) -> snapshots.Snapshot:
    order, pager = view.sort or picture_set.order, view.pager

    def render() -> str:
        return render_template(
            "public/_standings.html",
            picture_set=picture_set,
            order=order,
            pager=pager,
            ranking=standings.page(picture_set, pager.size, pager.offset, order),
            span=live_scores.of(picture_set).span,
        )

    return snapshots.cached(picture_set, view, render)

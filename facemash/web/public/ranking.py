"""The live ranking. The page polls for its own middle part, and patches itself."""

from typing import NamedTuple

from flask import Response, render_template, request
from markupsafe import Markup

from facemash.errors import NotFound, translatable
from facemash.services.items import catalogue
from facemash.services.ranking import standings, win_rates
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
    pictures = identity.set_with_results(slug)
    view = _requested_view()
    return render_template(
        "public/ranking.html",
        pictures=pictures,
        view=view,
        standings=Markup(_standings(pictures, view).body.decode()),
        covers=catalogue.covers(pictures, 1),
    )


@pages.get("/s/<slug>/ranking/live")
def live_ranking(slug: str) -> Response:
    snapshot = _standings(identity.set_with_results(slug), _requested_view())
    return snapshot.response("text/html; charset=utf-8")


@pages.get("/s/<slug>/meter")
def live_meter(slug: str) -> str:
    pictures = identity.set_with_results(slug)
    scores = standings.latest_scores(pictures)
    return render_template("public/_cull_meter.html", pictures=pictures, scores=scores)


@pages.get("/s/<slug>/ranking.<any(csv, json):file_format>")
def download_ranking(slug: str, file_format: str) -> Response:
    return downloads.table(identity.set_with_results(slug), "ranking", file_format)


@pages.get("/s/<slug>/breakdown")
def breakdown(slug: str) -> str:
    pictures = identity.set_with_results(slug)
    if not pictures.arena:
        raise NotFound(translatable("There is nothing at this address."))
    pager, is_maintainer = requested_page(_ROWS), identity.is_maintainer()
    found = memos.recall(pictures, "breakdown", lambda: win_rates.breakdown(pictures))

    def values() -> dict[str, object]:
        return {
            "contenders": standings.page(pictures, _MATRIX_SIZE, 0, pictures.order).rows,
            "found": found.value,
            "pager": pager,
            # Visitors may vote again, so they never see whose picture is whose.
            "outputs": win_rates.outputs(pictures) if is_maintainer else {},
        }

    variant = pager, is_maintainer
    return render_template(
        "public/breakdown.html",
        pictures=pictures,
        win_rates=snapshots.fragment(found.of, "public/_win_rates.html", variant, values),
        pager=pager,
        prompt_count=len(found.value.prompts),
    )


def _requested_view() -> View:
    sort = request.args.get("sort")
    return View(
        current_language(), sort if sort in ("elo", "score") else None, requested_page(_ROWS)
    )


def _standings(pictures: PictureSet, view: View) -> snapshots.Snapshot:
    order, pager = view.sort or pictures.order, view.pager

    def render() -> str:
        return render_template(
            "public/_standings.html",
            pictures=pictures,
            order=order,
            pager=pager,
            ranking=standings.page(pictures, pager.size, pager.offset, order),
            span=standings.score_span(pictures),
        )

    return snapshots.cached(pictures, view, render)

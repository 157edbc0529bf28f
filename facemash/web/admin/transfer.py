"""Importing votes, and downloading results."""

from flask import render_template, request
from werkzeug import Response

from facemash.errors import Conflict, Invalid
from facemash.services import sets
from facemash.services.ranking import scoring
from facemash.votefiles.options import OPTIONS
from facemash.web import downloads, vote_files
from facemash.web.admin.blueprint import pages

_LABELS = {name: name.capitalize() for name in OPTIONS}
_LABELS |= {"where": "Only rows where", "count": "Number of votes"}


@pages.get("/sets/<slug>/transfer")
def transfer(slug: str) -> str:
    return _page(slug)


@pages.post("/sets/<slug>/import")
def import_votes(slug: str) -> tuple[str, int]:
    """The page asks for a preview first. A script that does not ask has its file imported."""
    only_look = request.form.get("step") == "preview"
    try:
        read = vote_files.receive(slug, lambda name: f"“{_LABELS[name]}”", only_look)
    except (Invalid, Conflict) as refusal:
        header = refusal.details.get("columns", [])
        return _page(slug, refusal=refusal.message, header=header), refusal.status
    if only_look:
        return _page(slug, preview=read, header=read.reading.header), 200
    return _page(slug, imported=read), 200


@pages.get(
    "/sets/<slug>/<any(votes, preferences, results, log):table>.<any(csv, json, jsonl):file_format>"
)
def download_table(slug: str, table: str, file_format: str) -> Response:
    return downloads.table(sets.find(slug), table, file_format)


@pages.get("/sets/<slug>/<any(originals, sidecars):kind>.zip")
def download_best(slug: str, kind: str) -> Response:
    picture_set = sets.find(slug)
    best = max(1, request.args.get("best", picture_set.top_k, type=int))
    return downloads.delivery(picture_set, kind, best)


def _page(slug: str, **shown: object) -> str:
    picture_set = sets.find(slug)
    shown["progress"] = scoring.latest(picture_set).progress
    return render_template("admin/transfer.html", picture_set=picture_set, labels=_LABELS, **shown)

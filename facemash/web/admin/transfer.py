"""Importing votes, and downloading results."""

from flask import render_template, request
from werkzeug import Response

from facemash.errors import Conflict, Invalid
from facemash.services import sets
from facemash.services.ranking import scoring
from facemash.web import downloads, uploads
from facemash.web.admin.blueprint import pages


@pages.get("/sets/<slug>/transfer")
def transfer(slug: str) -> str:
    return _page(slug)


@pages.post("/sets/<slug>/import")
def import_votes(slug: str) -> tuple[str, int]:
    try:
        imported = uploads.import_votes(slug)
    except (Invalid, Conflict) as refusal:
        typed = any(request.form.get(name) for name in uploads.COLUMN_FIELDS)
        return _page(slug, refusal=refusal.message, typed_columns=typed), refusal.status
    return _page(slug, imported=imported), 200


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
    picture_set, columns = sets.find(slug), uploads.COLUMN_FIELDS
    shown["progress"] = scoring.latest(picture_set).progress
    return render_template("admin/transfer.html", picture_set=picture_set, columns=columns, **shown)

"""Uploading a set's pictures, and renaming, hiding and deleting them."""

import json
from collections import Counter
from collections.abc import Iterator

from flask import Response as FlaskResponse
from flask import flash, render_template, request, stream_with_context
from werkzeug import Response

from facemash.errors import Invalid
from facemash.services import arena, ingest, items, sets
from facemash.services.sets import PictureSet
from facemash.web import failures, uploads
from facemash.web.admin.blueprint import back_to, flashing_refusals, pages
from facemash.web.paging import requested_page

_PER_PAGE = 120
_LINES = "application/x-ndjson"


@pages.get("/sets/<slug>")
def pictures(slug: str) -> str:
    return _page(sets.find(slug))


@pages.post("/sets/<slug>/upload")
def upload(slug: str) -> Response | str:
    pictures = sets.find(slug)
    if request.headers.get("Accept") == _LINES:
        return _upload_with_progress(pictures)
    with flashing_refusals(), uploads.entries_of(uploads.uploaded("files")) as entries:
        outcomes = list(ingest.add(pictures, entries))
        tally = Counter(outcome.status for outcome in outcomes)
        return _page(sets.find(slug), outcomes=outcomes, tally=tally)
    return back_to(".pictures", slug=slug)


@pages.post("/sets/<slug>/pictures")
def edit_pictures(slug: str) -> Response | str:
    action, chosen = request.form["action"], request.form.getlist("item")
    with flashing_refusals():
        # Typed names are kept whichever button was pressed.
        if labels := _typed_labels():
            items.relabel(slug, labels)
        if action == "save":
            flash("Saved.")
        elif not chosen:
            raise Invalid("Tick the pictures first.")
        elif action == "delete":
            return render_template(
                "admin/delete_pictures.html", pictures=sets.find(slug), chosen=chosen
            )
        elif action == "confirm-delete":
            items.delete(slug, chosen)
            flash(f"Deleted {_pictures(len(chosen))}.")
        else:
            items.set_hidden(slug, chosen, action == "hide")
            flash(f"{'Hid' if action == 'hide' else 'Brought back'} {_pictures(len(chosen))}.")
    if request.args.get("from") == "reports":
        return back_to(".reports_page", slug=slug)
    return back_to(".pictures", slug=slug, page=request.args.get("page"), q=request.args.get("q"))


def _page(pictures: PictureSet, **shown: object) -> str:
    pager = requested_page(_PER_PAGE)
    rows, total = items.page(pictures, pager.size, pager.offset, request.args.get("q", ""))
    return render_template(
        "admin/pictures.html",
        pictures=pictures,
        rows=rows,
        total=total,
        pager=pager,
        missing=arena.missing_outputs(pictures),
        **shown,
    )


def _upload_with_progress(pictures: PictureSet) -> Response:
    """A JSON line for each picture as it is done, so that a large zip shows its progress."""
    files = uploads.uploaded("files")
    spool = uploads.keep_spool()

    def lines() -> Iterator[object]:
        try:
            with spool, uploads.entries_of(files) as entries:
                yield {"total": len(entries)}
                yield from (outcome._asdict() for outcome in ingest.add(pictures, entries))
            yield {"done": True}
        except Exception as error:
            if (problem := failures.explain(error)) is None:
                raise
            yield {"error": problem.message}

    body = stream_with_context(json.dumps(line) + "\n" for line in lines())
    return FlaskResponse(body, mimetype=_LINES, headers={"X-Accel-Buffering": "no"})


def _typed_labels() -> dict[str, tuple[str | None, str | None]]:
    titles = {name[6:]: typed for name, typed in request.form.items() if name.startswith("title-")}
    return {item: (title, request.form.get(f"credit-{item}")) for item, title in titles.items()}


def _pictures(count: int) -> str:
    return f"{count:,} picture{'s' * (count != 1)}"

"""The list of sets, the page on ratings, and the health check."""

from flask import render_template, request
from flask_babel import gettext

from facemash.errors import Invalid
from facemash.rating import calculator
from facemash.services import sets
from facemash.services.items import listing
from facemash.services.maintenance import integrity
from facemash.web.public.blueprint import pages


@pages.get("/")
def index() -> str:
    listed = [picture_set for picture_set in sets.every_set() if picture_set.is_listed]
    return render_template(
        "public/index.html",
        sets=listed,
        sizes={picture_set.id: listing.visible_count(picture_set) for picture_set in listed},
        covers={picture_set.id: listing.covers(picture_set, 3) for picture_set in listed},
    )


@pages.get("/ratings")
def ratings() -> tuple[str, int]:
    typed = {name: request.args.get(name, default) for name, default in _CALCULATOR.items()}
    sides, error = None, None
    try:
        k = _number(typed["k"]) if typed["k"].strip() else None
        sides = calculator.work_out(_number(typed["a"]), _number(typed["b"]), k)
    except Invalid as problem:
        error = gettext(problem.message)
    page = render_template("public/ratings.html", typed=typed, sides=sides, error=error)
    return page, 400 if error else 200


@pages.get("/healthz")
def health() -> dict[str, str]:
    integrity.probe()
    return {"status": "ok"}


_CALCULATOR = {"a": "1600", "b": "1400", "k": ""}


def _number(typed: str) -> float:
    """Not a number if it is none, which the calculator then refuses in its own words."""
    try:
        return float(typed)
    except ValueError:
        return float("nan")

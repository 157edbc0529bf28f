"""Every route here needs a signed-in maintainer, unless it is named below."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, flash, redirect, request, url_for
from werkzeug import Response

from facemash.errors import Conflict, Invalid
from facemash.web import identity, uploads
from facemash.web.security import csrf

pages = Blueprint("admin", __name__, url_prefix="/admin")

_OPEN_TO_ALL = {"admin.sign_in", "admin.setup", "admin.enter"}
_TAKING_FILES = {"admin.upload", "admin.import_votes"}


@pages.before_request
def _guard() -> Response | None:
    if request.endpoint not in _OPEN_TO_ALL and not identity.is_maintainer():
        wanted = request.path if request.method == "GET" else None
        return redirect(url_for("admin.sign_in", next=wanted), 303)
    if request.endpoint in _TAKING_FILES:
        uploads.allow_upload()
    csrf.protect()
    return None


@contextmanager
def flashing_refusals() -> Iterator[None]:
    """Shows a service's refusal on the next page, and skips the rest of the block."""
    try:
        yield
    except (Invalid, Conflict) as refusal:
        # A flashed message travels in a cookie, which holds 4 kB.
        flash(refusal.message[:1000], "error")


def back_to(endpoint: str, **values: object) -> Response:
    return redirect(url_for(endpoint, **values), 303)  # type: ignore[arg-type]

"""Pictures, as visitors get them."""

from flask import Response, current_app, render_template

from facemash.services import media
from facemash.web import identity
from facemash.web.public.blueprint import pages
from facemash.web.wrappers import SiteResponse

# Private, so that no shared cache goes on serving a picture after it is hidden.
_FOR_A_YEAR = {"Cache-Control": "private, max-age=31536000, immutable"}


@pages.get("/media/<public_id>/<any(thumbnail, small, large, detail):size>.webp")
def rendition(public_id: str, size: str) -> Response:
    content = media.rendition(public_id, size, identity.is_maintainer())
    return SiteResponse(content, mimetype="image/webp", headers=_FOR_A_YEAR)


@pages.get("/media/<public_id>/card.jpg")
def card(public_id: str) -> Response:
    content = media.rendition(public_id, "card", identity.is_maintainer())
    return SiteResponse(content, mimetype="image/jpeg", headers=_FOR_A_YEAR)


@pages.get("/media/<public_id>/emblem.svg")
def emblem(public_id: str) -> Response:
    """A pattern that follows from a contender's id."""
    if not media.PUBLIC_ID.fullmatch(public_id):
        raise media.no_such_picture()
    drawing = render_template("emblem.svg", numbers=bytes.fromhex(public_id))
    return SiteResponse(drawing, mimetype="image/svg+xml", headers=_FOR_A_YEAR)


@pages.get("/favicon.ico")
def favicon() -> Response:
    return current_app.send_static_file("icon.svg")

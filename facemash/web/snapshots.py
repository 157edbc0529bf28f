"""Rendered results, remembered so that a crowd of viewers costs little more than one."""

import gzip
import hashlib
from collections.abc import Callable, Hashable
from typing import NamedTuple

from flask import Response, render_template, request
from markupsafe import Markup

from facemash.services.sets import PictureSet, memos
from facemash.web.language import current_language


class Snapshot(NamedTuple):
    body: bytes
    zipped: bytes
    etag: str

    @classmethod
    def of(cls, body: bytes) -> "Snapshot":
        etag = f'W/"{hashlib.blake2b(body, digest_size=8).hexdigest()}"'
        return cls(body, gzip.compress(body, 4), etag)

    def response(self, content_type: str) -> Response:
        sent = request.environ
        headers = {
            "ETag": self.etag,
            "Cache-Control": "private, no-cache",
            "Vary": "Accept-Encoding",
        }
        if sent.get("HTTP_IF_NONE_MATCH") == self.etag:
            return Response(status=304, headers=headers)
        body = self.body
        if "gzip" in sent.get("HTTP_ACCEPT_ENCODING", ""):
            body, headers["Content-Encoding"] = self.zipped, "gzip"
        return Response(body, content_type=content_type, headers=headers)


def cached(picture_set: PictureSet, variant: Hashable, render: Callable[[], str]) -> Snapshot:
    """`variant` must name everything but the set that `render` depends on."""

    def take() -> Snapshot:
        return Snapshot.of(render().encode())

    return memos.recall(picture_set, (request.script_root, variant), take).value


def fragment(
    picture_set: PictureSet,
    template: str,
    variant: Hashable,
    values: Callable[[], dict[str, object]],
) -> Markup:
    """A part of a page that is the same for all who read one language."""
    key = request.script_root, current_language(), template, variant
    return memos.recall(
        picture_set,
        key,
        lambda: Markup(render_template(template, picture_set=picture_set, **values())),
    ).value

"""Rendered rankings, kept for a moment so that a crowd of viewers costs little more than one."""

import hashlib
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

from flask import Response, request

from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.web.wrappers import SiteResponse

# With a poll every second, these keep a page under two seconds behind the votes.
_SECONDS = 0.5
_GRACE_SECONDS = 0.2
_MOST_KEPT = 128


class Snapshot(NamedTuple):
    body: bytes
    etag: str
    of: PictureSet
    expires: float

    def serves(self, now: PictureSet, grace: float = 0) -> bool:
        """Votes may wait a moment. A maintainer's change, such as hiding a picture, may not."""
        if (self.of.edits, self.of.uploads) != (now.edits, now.uploads):
            return False
        return time.monotonic() < self.expires + grace

    def response(self, mimetype: str) -> Response:
        headers = {"ETag": self.etag, "Cache-Control": "private, no-cache"}
        if request.environ.get("HTTP_IF_NONE_MATCH", "").removeprefix("W/") == self.etag:
            return SiteResponse(status=304, headers=headers)
        return SiteResponse(self.body, mimetype=mimetype, headers=headers)


def _kept() -> dict[Hashable, Snapshot]:
    return {}


def cached(pictures: PictureSet, variant: Hashable, render: Callable[[], str]) -> Snapshot:
    """`variant` must name everything but the set that `render` depends on."""
    kept = site().shared(_kept)
    key = pictures.id, request.script_root, variant
    snapshot = kept.get(key)
    if snapshot is not None and snapshot.serves(pictures):
        return snapshot
    expires = time.monotonic() + _SECONDS
    if snapshot is not None and snapshot.serves(pictures, _GRACE_SECONDS):
        # While this request renders, the others go on with the one that has just expired.
        kept[key] = snapshot._replace(expires=snapshot.expires + _GRACE_SECONDS)
    body = render().encode()
    etag = f'"{hashlib.blake2b(body, digest_size=8).hexdigest()}"'
    if len(kept) >= _MOST_KEPT:
        kept.clear()
    kept[key] = snapshot = Snapshot(body, etag, pictures, expires)
    return snapshot

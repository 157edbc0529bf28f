"""Rendered rankings, kept for a moment so that a crowd of viewers costs little more than one."""

import gzip
import hashlib
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

from flask import Response, request

from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.web.wrappers import SiteResponse

# With a poll every second, these keep a page under two seconds behind the votes.
_SECONDS = 0.6
_GRACE_SECONDS = 0.2
_MOST_KEPT = 128


class Snapshot(NamedTuple):
    body: bytes
    zipped: bytes
    etag: str
    of: PictureSet
    expires: float

    def serves(self, now: PictureSet, grace: float = 0) -> bool:
        """Votes may wait a moment. A maintainer's change, such as hiding a picture, may not."""
        if (self.of.id, self.of.edits, self.of.uploads) != (now.id, now.edits, now.uploads):
            return False
        return time.monotonic() < self.expires + grace

    def response(self, content_type: str) -> Response:
        sent = request.environ
        headers = {
            "ETag": self.etag,
            "Cache-Control": "private, no-cache",
            "Vary": "Accept-Encoding",
        }
        if sent.get("HTTP_IF_NONE_MATCH") == self.etag:
            return SiteResponse(status=304, headers=headers)
        body = self.body
        if "gzip" in sent.get("HTTP_ACCEPT_ENCODING", ""):
            body, headers["Content-Encoding"] = self.zipped, "gzip"
        return SiteResponse(body, content_type=content_type, headers=headers)


def _kept() -> dict[Hashable, Snapshot]:
    return {}


def just_published(slug: str, variant: Hashable) -> Snapshot | None:
    """One that anybody could have had a moment ago. Serving it again needs no database."""
    snapshot = site().shared(_kept).get((slug, request.script_root, variant))
    if snapshot is None or not snapshot.serves(snapshot.of):
        return None
    is_public = snapshot.of.results == "public" and snapshot.of.visibility != "private"
    return snapshot if is_public else None


def cached(pictures: PictureSet, variant: Hashable, render: Callable[[], str]) -> Snapshot:
    """`variant` must name everything but the set that `render` depends on."""
    kept = site().shared(_kept)
    key = pictures.slug, request.script_root, variant
    snapshot = kept.get(key)
    if snapshot is not None and snapshot.serves(pictures):
        return snapshot
    expires = time.monotonic() + _SECONDS
    if snapshot is not None and snapshot.serves(pictures, _GRACE_SECONDS):
        # While this request renders, the others go on with the one that has just expired.
        kept[key] = snapshot._replace(expires=snapshot.expires + _GRACE_SECONDS)
    body = render().encode()
    etag = f'W/"{hashlib.blake2b(body, digest_size=8).hexdigest()}"'
    if len(kept) >= _MOST_KEPT:
        kept.clear()
    kept[key] = snapshot = Snapshot(body, gzip.compress(body, 4), etag, pictures, expires)
    return snapshot

"""The request and response classes, with shortcuts that every vote gains from."""

from collections.abc import Iterable
from typing import Any

from flask import Response
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.http import parse_cookie
from werkzeug.utils import cached_property

from facemash.web.uploads import SpoolingRequest


class SiteRequest(SpoolingRequest):
    @cached_property
    def cookies(self) -> ImmutableMultiDict[str, str]:
        # Werkzeug's own searches the whole environment, to which granian adds the process's.
        return ImmutableMultiDict(parse_cookie(self.environ))


class SiteResponse(Response):
    def get_app_iter(self, environ: Any) -> Iterable[bytes]:
        # Granian sends a list in one step, and streams anything else through another thread.
        has_body = environ["REQUEST_METHOD"] != "HEAD" and self.status_code not in (204, 304)
        if has_body and isinstance(self.response, list) and not self._on_close:
            return list(self.iter_encoded())
        return super().get_app_iter(environ)

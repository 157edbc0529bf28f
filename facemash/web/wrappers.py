"""The request and response classes, with shortcuts that every vote gains from."""

from collections.abc import Iterable
from typing import IO, Any

from flask import Response
from werkzeug.http import parse_cookie
from werkzeug.utils import cached_property

from facemash.web.uploads import SpoolingRequest


class SiteRequest(SpoolingRequest):
    @cached_property
    def cookies(self) -> dict[str, str]:  # type: ignore[override]
        # Werkzeug's own searches the whole environment, to which granian adds the process's, and
        # builds an exception for each cookie that is absent.
        return parse_cookie(self.environ).to_dict()

    @cached_property
    def stream(self) -> IO[bytes]:
        if self.content_length is not None:
            # Reading just that much saves asking the server again, only to hear of the end.
            self.environ.pop("wsgi.input_terminated", None)
        return super().stream


class SiteResponse(Response):
    def get_app_iter(self, environ: Any) -> Iterable[bytes]:
        # Granian sends a list in one step, and streams anything else through another thread.
        has_body = environ["REQUEST_METHOD"] != "HEAD" and self.status_code not in (204, 304)
        if has_body and isinstance(self.response, list) and not self._on_close:
            return list(self.iter_encoded())
        return super().get_app_iter(environ)

"""The Flask application: pages for visitors, pages for maintainers, and the JSON API. Internal."""

from collections.abc import Mapping
from typing import Any

from flask import Flask

from facemash.services.site import open_site
from facemash.services.upkeep import Upkeep
from facemash.settings import load_settings
from facemash.web import admin, api, failures, language, logs, public, security, templating
from facemash.web.throttle import Throttle
from facemash.web.wrappers import SiteRequest, SiteResponse


def create_app(overrides: Mapping[str, Any] | None = None) -> Flask:
    app = Flask(__name__)
    app.config.update(load_settings(overrides or {}))
    app.request_class, app.response_class = SiteRequest, SiteResponse
    logs.init_app(app)
    open_site(app)
    app.extensions["throttle"] = Throttle(app.config)
    app.extensions["upkeep"] = upkeep = Upkeep(app)
    if not app.testing:
        # Not before the first request: a server may fork its workers after importing the app.
        app.before_request(upkeep.start)
    for part in (security, language, templating, failures, public, admin, api):
        part.init_app(app)
    return app

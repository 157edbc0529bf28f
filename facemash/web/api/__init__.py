"""The JSON API, and its OpenAPI description at /api/v1/openapi.json."""

from typing import Any

import flask_smorest
from flask import Flask, request

from facemash.web.api import items, results, sets, voters, votes
from facemash.web.api.blueprint import routes
from facemash.web.api.schemas import ErrorReply

# Importing a module registers its routes.
__all__ = ["items", "results", "sets", "voters", "votes"]


class _Api(flask_smorest.Api):
    ERROR_SCHEMA = ErrorReply

    def _register_error_handlers(self) -> None:
        """failures.py answers for the whole app."""


def init_app(app: Flask) -> None:
    app.config.update(API_TITLE="Facemash", API_VERSION="1", OPENAPI_VERSION="3.1.0")
    app.json.sort_keys = False  # type: ignore[attr-defined]
    api = _Api(app)
    api.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    api.register_blueprint(routes)

    @app.get("/api/v1/openapi.json")
    def openapi() -> dict[str, Any]:
        return {**api.spec.to_dict(), "servers": [{"url": request.script_root or "/"}]}

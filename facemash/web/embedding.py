"""What a set's `embed_origins` may do: frame its vote and its ranking, and read the ranking.

A frame on another site may get no cookies, so its voter carries a pass (see `identity`). The
voting pages stay in the frame for as long as their addresses hold one.
"""

from contextlib import suppress
from typing import Any

from flask import Flask, Response, g, request, url_for

from facemash.errors import NotFound
from facemash.services import sets
from facemash.web import identity, security

_ENTRANCES = {"public.embedded_vote", "public.embedded_ranking"}
_TAKING_A_PASS = {
    *("public.vote", "public.start", "public.cast", "public.take_back"),
    *("public.code_form", "public.type_code"),
    *("public.own_favourites", "public.share_favourites", "public.report_form", "public.report"),
}
_RANKINGS = {"api.get_ranking", "public.download_ranking"}


def init_app(app: Flask) -> None:
    app.jinja_env.globals.update(
        is_framed=is_framed, voter_pass=identity.voter_pass, picture_query=identity.picture_query
    )
    app.url_defaults(_keep_pass)
    app.after_request(_finish)


def is_framed() -> bool:
    return "framed_slug" in g


def admit() -> None:
    """Runs before each visitors' page, in place of the plain CSRF check."""
    slug = (request.view_args or {}).get("slug", "")
    has_pass = request.endpoint in _TAKING_A_PASS and "pass" in request.args
    if has_pass or request.endpoint in _ENTRANCES:
        # Nothing that only a maintainer may see or do is ever in a frame.
        g.maintainer = None
        g.framed_slug = slug
        security.allow_framing(identity.visible_set(slug).settings["embed_origins"])
    # A browser never sends a pass by itself, so one proves as much as a CSRF token.
    if not (has_pass and identity.show_pass(slug, request.args["pass"])):
        security.csrf.protect()


def _keep_pass(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint in _TAKING_A_PASS and is_framed() and values.get("slug") == g.framed_slug:
        values.setdefault("pass", identity.voter_pass())
        values.setdefault("lang", request.args.get("lang"))


def _finish(response: Response) -> Response:
    if is_framed() and (held := identity.voter_pass()):
        # Browsers that block third-party cookies may still keep this kind, apart for each site.
        response.set_cookie(
            identity.PASS_COOKIE,
            held,
            max_age=security.YEAR_SECONDS,
            path=url_for("public.embedded_vote", slug=g.framed_slug),
            secure=True,
            httponly=True,
            samesite="None",
            partitioned=True,
        )
    elif request.endpoint in _RANKINGS:
        _let_scripts_read(response, (request.view_args or {})["slug"])
    return response


def _let_scripts_read(response: Response, slug: str) -> None:
    """Never with credentials: another site reads what any visitor could."""
    response.vary.add("Origin")
    if request.origin and response.status_code < 500:
        with suppress(NotFound):
            picture_set = sets.find(slug)
            is_named = request.origin in picture_set.settings["embed_origins"]
            if is_named and not picture_set.is_for_maintainers:
                response.access_control_allow_origin = request.origin
                response.headers["Access-Control-Allow-Headers"] = "If-None-Match"
                response.headers["Access-Control-Expose-Headers"] = "ETag"

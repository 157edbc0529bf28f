"""The vote and the ranking without the site's frame, for other sites to show."""

from flask import request
from flask.typing import ResponseReturnValue

from facemash.web import identity
from facemash.web.public import ranking, vote
from facemash.web.public.blueprint import pages


@pages.get("/s/<slug>/embed")
def embedded_vote(slug: str) -> ResponseReturnValue:
    offered = request.args.get("pass"), request.cookies.get(identity.PASS_COOKIE)
    if not any(identity.show_pass(slug, held) for held in offered if held):
        identity.issue_pass(slug)
    return vote.vote(slug)


@pages.get("/s/<slug>/embed/ranking")
def embedded_ranking(slug: str) -> ResponseReturnValue:
    return ranking.ranking(slug)

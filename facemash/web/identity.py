"""Who sent the request: a maintainer, a voter with a cookie, or the holder of an invitation.

A *pass* says what a voter's cookies would, for one set, in the address. It is for frames.
"""

import secrets

from flask import current_app, g, request, session

from facemash.errors import Forbidden, Unauthorized, translatable
from facemash.services import accounts, sets
from facemash.services.accounts import Maintainer
from facemash.services.sets import PictureSet
from facemash.services.sets.settings import SLUG
from facemash.services.site import site
from facemash.services.voting.ballots import Visitor
from facemash.web import security
from facemash.web.throttle import throttle

_VOTER_COOKIE = "facemash_voter"
PASS_COOKIE = "facemash_pass"


def maintainer() -> Maintainer | None:
    if "maintainer" not in g:
        g.maintainer = _find_maintainer()
    found: Maintainer | None = g.maintainer
    return found


def is_maintainer() -> bool:
    return maintainer() is not None


def bearer_token() -> str | None:
    # Other schemes are not ours: a proxy in front may use Basic for the whole site.
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def sign_in(who: Maintainer) -> None:
    # The same maintainer's session goes on, so that the forms in their other tabs still work.
    if (already := _signed_in()) is None or already.id != who.id:
        sign_out()
        session["maintainer"] = [who.id, accounts.session_stamp(who)]
    session.permanent = True


def sign_out() -> None:
    if _signed_in():
        accounts.end_session(*session["maintainer"])
    session.clear()


def visible_set(slug: str) -> PictureSet:
    picture_set = sets.find(slug)
    if picture_set.is_for_maintainers and not is_maintainer():
        raise sets.no_such_set()
    return picture_set


def set_with_results(slug: str) -> PictureSet:
    """The set, if the sender may see its results. Every route that shows any goes through here."""
    picture_set = visible_set(slug)
    if not may_see_results(picture_set):
        raise Forbidden(translatable("The results are hidden for now."), "results_hidden")
    return picture_set


def may_see_results(picture_set: PictureSet) -> bool:
    return picture_set.results == "public" or is_maintainer()


def visitor(slug: str, enrol: bool = False) -> Visitor:
    """With `enrol`, a newcomer is given a voter's cookie."""
    if request.query_string and "pass" in request.args and "passenger" not in g:
        show_pass(slug, request.args["pass"])
    if "passenger" in g and g.passenger[0] == slug:
        holder: Visitor = g.passenger[1]
        return holder
    cookie = _signed_cookie(_VOTER_COOKIE) or g.get("new_voter")
    if cookie is None and enrol:
        throttle().spend("NEW_VOTERS")
        cookie = g.new_voter = secrets.token_hex(8)
        _remember_signed(_VOTER_COOKIE, cookie)
    who = maintainer()
    participant = g.get("participant") or _from_hex(_signed_cookie(_cookie_for("link", slug)))
    invitation = _signed_cookie(_cookie_for("code", slug))
    return Visitor(cookie, invitation, who.name if who else None, participant)


def rate_limited_visitor(slug: str) -> Visitor:
    """The visitor, charged for one vote or undo."""
    who = visitor(slug)
    limits = throttle()
    limits.spend("VOTES", who.invitation or who.participant or who.cookie)
    limits.spend("ADDRESS_VOTES")
    return who


def accept_invitation(slug: str, code: str) -> None:
    if "passenger" in g:
        g.passenger = slug, visitor(slug)._replace(invitation=code)
    else:
        _remember_signed(_cookie_for("code", slug), code)


def accept_participant(slug: str, participant: str) -> None:
    """From now on this browser votes in the set under that id."""
    if "passenger" in g:
        g.passenger = slug, visitor(slug)._replace(participant=participant)
    else:
        g.participant = participant
        _remember_signed(_cookie_for("link", slug), participant.encode().hex())


def issue_pass(slug: str) -> None:
    g.passenger = slug, visitor(slug, enrol=True)


def show_pass(slug: str, held: str) -> bool:
    """Whether it is a pass for this set. If so, its holder is this request's visitor."""
    body, _, signature = held.rpartition(".")
    if is_valid := site().verify(signature, "pass", slug, body):
        cookie, invitation, participant = body.split(".")
        g.passenger = slug, Visitor(cookie, invitation or None, None, _from_hex(participant))
    return is_valid


def voter_pass() -> str | None:
    """That of this request's visitor, if they came with one or were issued one."""
    if "passenger" not in g:
        return None
    slug, who = g.passenger
    body = f"{who.cookie}.{who.invitation or ''}.{(who.participant or '').encode().hex()}"
    return f"{body}.{site().sign('pass', slug, body)}"


def picture_query() -> str:
    """For a picture's address: some are for guests only, and an <img> has no other proof."""
    return f"?pass={voter_pass()}" if "passenger" in g and g.passenger[1].invitation else ""


def _find_maintainer() -> Maintainer | None:
    if (token := bearer_token()) is not None:
        if (found := accounts.by_token(token)) is None:
            raise Unauthorized("This API token is unknown, or has been revoked.")
        return found
    if current_app.config["SESSION_COOKIE_NAME"] not in request.cookies:
        return None
    return _signed_in()


def _signed_in() -> Maintainer | None:
    return accounts.by_session(*session["maintainer"]) if "maintainer" in session else None


def _from_hex(digits: str | None) -> str | None:
    return bytes.fromhex(digits).decode() if digits else None


def _cookie_for(kind: str, slug: str) -> str:
    return f"facemash_{kind}_{slug if SLUG.fullmatch(slug) else ''}"


def _signed_cookie(name: str) -> str | None:
    value, _, signature = request.cookies.get(name, "").partition(".")
    return value if value and site().verify(signature, name, value) else None


def _remember_signed(name: str, value: str) -> None:
    security.remember(name, f"{value}.{site().sign(name, value)}")

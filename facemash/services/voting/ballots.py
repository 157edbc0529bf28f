"""Who is voting, and the signed ballots that they are handed."""

from typing import NamedTuple

from facemash.errors import Invalid, translatable
from facemash.services import sets
from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.services.votelog import Voter, lookup
from facemash.services.voting.deck import Picture


class Visitor(NamedTuple):
    """What a request has proved about its sender."""

    cookie: str | None = None
    invitation: str | None = None
    maintainer: str | None = None
    # The id that a study's link gave them.
    participant: str | None = None


class Ballot(NamedTuple):
    token: str
    left: Picture
    right: Picture
    prompt: str | None
    reference: Picture | None = None


class Claim(NamedTuple):
    """What a ballot's token says. Public ids only: item ids would give away upload order."""

    left: str
    right: str
    attempt: int


def identify(picture_set: PictureSet, visitor: Visitor) -> Voter | None:
    """The visitor as a voter in this set; None if they lack the cookie, code or link for it."""
    if picture_set.is_for_maintainers and visitor.maintainer is None:
        raise sets.no_such_set()
    if picture_set.visibility == "private":
        key = f"maintainer:{visitor.maintainer}"
    elif picture_set.invite_only:
        if visitor.invitation is None:
            return None
        key = f"code:{visitor.invitation}"
    elif picture_set.voter_parameter:
        if visitor.participant is None:
            return None
        key = f"link:{visitor.participant}"
    elif visitor.cookie is None:
        return None
    else:
        key = f"visitor:{visitor.cookie}"
    newcomer = None if key.startswith("code:") else Voter(key)
    return lookup.find_voter(picture_set, key) or newcomer


def sign(picture_set: PictureSet, voter: Voter, claim: Claim) -> str:
    body = f"{claim.left}.{claim.right}.{claim.attempt}"
    return f"{body}.{site().sign('ballot', picture_set.slug, voter.key, body)}"


def verify(picture_set: PictureSet, voter: Voter, token: str) -> Claim:
    body, _, signature = token.rpartition(".")
    if not site().verify(signature, "ballot", picture_set.slug, voter.key, body):
        raise not_yours()
    left, right, attempt = body.split(".")
    return Claim(left, right, int(attempt))


def not_yours() -> Invalid:
    return Invalid(
        translatable("This ballot was not dealt to you. Voting needs cookies to be allowed."),
        "ballot_invalid",
    )

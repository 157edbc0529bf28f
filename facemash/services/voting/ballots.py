"""Who is voting, and the signed ballots that they are handed."""

from dataclasses import dataclass
from typing import NamedTuple

from facemash.db import Sql
from facemash.errors import Invalid, translatable
from facemash.services import sets
from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.services.voting.deck import Picture


class Visitor(NamedTuple):
    """What a request has proved about its sender."""

    cookie: str | None = None
    invitation: str | None = None
    maintainer: str | None = None


@dataclass
class Voter:
    """A row of `voters`. It has no id until the first vote writes it."""

    key: str
    id: int | None = None
    excluded: bool = False
    votes: int = 0
    skips: int = 0
    last_pair: int | None = None
    hand: str = ""


class Ballot(NamedTuple):
    token: str
    left: Picture
    right: Picture
    prompt: str | None


class Claim(NamedTuple):
    """What a ballot's token says. Public ids only: item ids would give away upload order."""

    left: str
    right: str
    attempt: int


def identify(sql: Sql, picture_set: PictureSet, visitor: Visitor) -> Voter | None:
    """The visitor as a voter in this set; None if they lack the cookie or invitation for it."""
    if picture_set.visibility == "private":
        if visitor.maintainer is None:
            raise sets.no_such_set()
        key = f"maintainer:{visitor.maintainer}"
    elif picture_set.invite_only:
        if visitor.invitation is None:
            return None
        key = f"code:{visitor.invitation}"
    elif visitor.cookie is None:
        return None
    else:
        key = f"visitor:{visitor.cookie}"
    row = sql.one(
        "SELECT id, excluded, votes, skips, last_pair, hand FROM voters"
        " WHERE set_id = ? AND key = ?",
        picture_set.id,
        key,
    )
    if row is None:
        return None if key.startswith("code:") else Voter(key)
    return Voter(key, *row)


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

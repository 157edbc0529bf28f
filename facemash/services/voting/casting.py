"""Casts votes. One is acknowledged only after it is on disk."""

import time
from typing import NamedTuple

from facemash.db import Sql
from facemash.db.group_commit import GroupCommit
from facemash.errors import Conflict, Forbidden, Invalid, Problem, translatable
from facemash.rating.elo import DRAW, LOSS, WIN
from facemash.services import sets
from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.services.voting import ballots
from facemash.services.voting.ballots import Claim, Visitor, Voter
from facemash.services.voting.dealing import Dealer, Turn
from facemash.services.voting.deck import Pair, pair_key

RESULTS = {"left": WIN, "right": LOSS, "tie": DRAW, "skip": None}
_CHOICES = {result: choice for choice, result in RESULTS.items()}


class Change(NamedTuple):
    id: str
    title: str
    elo: float
    change: float


class Receipt(NamedTuple):
    vote_id: int
    # Left and right. Empty where ratings must not show, or none moved.
    changes: tuple[Change, ...]
    turn: Turn


class _Request(NamedTuple):
    visitor: Visitor
    token: str
    result: float | None
    after: str | None


class _Cast(NamedTuple):
    receipt: Receipt
    counted: bool


def cast(slug: str, visitor: Visitor, token: str, choice: str, after: str | None = None) -> Receipt:
    """Records the choice. `after` is the token of the ballot that the voter now sees."""
    if choice not in RESULTS:
        raise Invalid(f"The choice must be one of: {', '.join(RESULTS)}.")
    request = _Request(visitor, token, RESULTS[choice], after)
    return site().shared(_queue).submit(slug, request).receipt


def require_open(picture_set: PictureSet) -> None:
    if not picture_set.is_open:
        raise Forbidden(translatable("Voting has closed."), "closed")


def save_voter(sql: Sql, voter: Voter) -> None:
    sql.run(
        "UPDATE voters SET votes = ?, skips = ?, last_pair = ?, hand = ? WHERE id = ?",
        *(voter.votes, voter.skips, voter.last_pair, voter.hand, voter.id),
    )


def _queue() -> GroupCommit[_Request, _Cast]:
    return GroupCommit(_commit)


def _commit(slug: str, requests: list[_Request]) -> list[_Cast | Exception]:
    outcomes: list[_Cast | Exception] = []
    with sets.locked(slug) as (sql, picture_set):
        for request in requests:
            try:
                outcomes.append(_cast(sql, picture_set, request))
            except Problem as refusal:
                outcomes.append(refusal)
        if counted := sum(isinstance(cast, _Cast) and cast.counted for cast in outcomes):
            sets.count_votes(sql, picture_set, counted)
    return outcomes


def _cast(sql: Sql, picture_set: PictureSet, request: _Request) -> _Cast:
    """Raises a Problem only before its first write, since others share the transaction."""
    voter = ballots.identify(sql, picture_set, request.visitor)
    if voter is None:
        if picture_set.invite_only:
            raise Forbidden(translatable("Voting here needs an invitation."), "invitation")
        raise ballots.not_yours()
    claim = ballots.verify(picture_set, voter, request.token)
    showing = ballots.verify(picture_set, voter, request.after) if request.after else None
    dealer = Dealer(sql, picture_set, voter)
    pair = dealer.pair_of(claim)
    if pair is None:
        # The vote may have arrived before the picture was hidden, and then it counts.
        gone = Conflict(translatable("One of these pictures has been removed."), "picture_gone")
        raise _already_used(sql, voter, claim) or gone
    hand = dealer.hand() if picture_set.votes_per_voter else []
    try:
        _check_allowed(picture_set, voter, request.result, out_of_turn=pair in hand[1:])
    except Problem as refusal:
        # A retry of a vote that did arrive must hear so, even if it was the last one allowed.
        raise _already_used(sql, voter, claim) or refusal from None

    left, right = pair
    rows = sql.all(
        "SELECT id, title, elo FROM contenders WHERE id IN (?, ?)",
        *(left.contender_id, right.contender_id),
    )
    sides = rows if rows[0][0] == left.contender_id else rows[::-1]
    before = sides[0][2], sides[1][2]
    vote_id = _append(sql, picture_set, voter, pair, claim, request.result, before)

    changes: tuple[Change, ...] = ()
    counted = False
    if request.result is None:
        voter.skips += 1
    else:
        voter.votes += 1
        if counted := not voter.excluded:
            after = _rate(sql, picture_set, dealer, pair, before, request.result)
            # In an arena even a rating would tell whose picture it was.
            if picture_set.results == "public" and not picture_set.arena:
                changes = tuple(
                    Change(picture.public_id, side[1], new, new - side[2])
                    for picture, side, new in zip(pair, sides, after, strict=True)
                )
    voter.last_pair = pair_key(left.id, right.id)
    if picture_set.votes_per_voter:
        dealer.keep_hand([held for held in hand if set(held) != set(pair)])
    save_voter(sql, voter)
    return _Cast(Receipt(vote_id, changes, dealer.turn(showing)), counted)


def _check_allowed(
    picture_set: PictureSet, voter: Voter, result: float | None, out_of_turn: bool
) -> None:
    require_open(picture_set)
    if picture_set.votes_per_voter is None:
        return
    if voter.votes >= picture_set.votes_per_voter:
        raise Forbidden(translatable("You have used all your votes."), "quota")
    if result is None and voter.skips >= (picture_set.skips_per_voter or 0):
        raise Forbidden(translatable("You have no skips left."), "no_skips")
    if out_of_turn:
        raise Conflict(translatable("Another pair is waiting for your answer."), "out_of_turn")


def _append(
    sql: Sql,
    picture_set: PictureSet,
    voter: Voter,
    pair: Pair,
    claim: Claim,
    result: float | None,
    before: tuple[float, float],
) -> int:
    if voter.id is None:
        voter.id = sql.value(
            "INSERT INTO voters (set_id, key, label, excluded, votes, skips, hand)"
            " VALUES (?, ?, ?, FALSE, 0, 0, '') RETURNING id",
            *(picture_set.id, voter.key, voter.key.partition(":")[2]),
        )
    left, right = pair
    vote_id: int | None = sql.value(
        "INSERT INTO votes (set_id, voter_id, left_id, right_id, prompt, result, cast_at, pair,"
        " attempt, undone, left_before, right_before)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
        *(picture_set.id, voter.id, left.contender_id, right.contender_id, left.prompt, result),
        *(time.time(), pair_key(left.id, right.id), claim.attempt, *before),
    )
    if vote_id is None:
        used = _already_used(sql, voter, claim)
        assert used is not None
        raise used
    return vote_id


def _already_used(sql: Sql, voter: Voter, claim: Claim) -> Conflict | None:
    """Tells what became of the ballot, so that a retry can be told from a rival answer."""
    find_item = "SELECT id, contender_id FROM items WHERE public_id = ?"
    left, right = sql.one(find_item, claim.left), sql.one(find_item, claim.right)
    if left is None or right is None:
        return None
    (left_item, left_contender), (right_item, _) = left, right
    vote = sql.one(
        "SELECT id, left_id, result, undone FROM votes"
        " WHERE voter_id = ? AND pair = ? AND attempt = ?",
        voter.id,
        pair_key(left_item, right_item),
        claim.attempt,
    )
    if vote is None:
        return None
    vote_id, shown_first, result, undone = vote
    # Another ballot for this pair may have had its sides the other way round.
    if result is not None and shown_first != left_contender:
        result = 1 - result
    return Conflict(
        translatable("This ballot has already been used."),
        "ballot_used",
        vote={"id": str(vote_id), "choice": _CHOICES[result], "undone": bool(undone)},
    )


def _rate(
    sql: Sql,
    picture_set: PictureSet,
    dealer: Dealer,
    pair: Pair,
    before: tuple[float, float],
    result: float,
) -> tuple[float, float]:
    after = picture_set.rule.play(*before, result)
    left, right = pair[0].contender_id, pair[1].contender_id
    won, lost, tied = int(result == WIN), int(result == LOSS), int(result == DRAW)
    update = (
        "UPDATE contenders SET elo = ?, wins = wins + ?, losses = losses + ?, ties = ties + ?"
        " WHERE id = ?"
    )
    # Not `many`, whose set-up on PostgreSQL costs more than two statements.
    sql.run(update, after[0], won, lost, tied, left)
    sql.run(update, after[1], lost, won, tied, right)
    number = dealer.board.roster.number
    dealer.board.matchmaker.observe(number[left], number[right], result)
    return after

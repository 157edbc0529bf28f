"""Takes a vote back, so that ratings are what they would be had it never been cast."""

import time

from facemash.db import Sql
from facemash.db.transactions import Row
from facemash.errors import Conflict, NotFound, translatable
from facemash.rating.elo import DRAW, LOSS, WIN
from facemash.services import sets
from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.services.votelog import replay
from facemash.services.voting import ballots, casting
from facemash.services.voting.ballots import Visitor, Voter
from facemash.services.voting.dealing import Dealer, Turn
from facemash.services.voting.deck import items_of

_TALLY = {WIN: "wins", DRAW: "ties", LOSS: "losses"}
_NO_SUCH_VOTE = translatable("You have no such vote to undo.")


def undo(slug: str, visitor: Visitor, vote_id: str) -> Turn:
    """Returns the vote's pair again, on a new ballot."""
    with sets.locked(slug) as (sql, picture_set):
        voter = ballots.identify(sql, picture_set, visitor)
        vote = _own_vote(sql, voter, vote_id) if voter else None
        if voter is None or vote is None:
            raise NotFound(_NO_SUCH_VOTE)
        number, undone, cast_at, key, attempt, left, right, result, *before = vote
        if undone:
            raise NotFound(_NO_SUCH_VOTE, vote={"id": str(number), "undone": True})
        casting.require_open(picture_set)
        _check_recent(sql, picture_set, voter, number, cast_at)

        sql.run("UPDATE votes SET undone = TRUE WHERE id = ?", number)
        if result is None:
            voter.skips -= 1
        else:
            voter.votes -= 1
        if picture_set.replay_due:
            # The replay will leave a recent vote out. It may have passed an older one.
            if time.time() - cast_at > replay.RECENT_SECONDS:
                sets.count_votes(sql, picture_set, 0)
                replay.request(sql, picture_set)
        elif result is not None and not voter.excluded:
            _replay_after(sql, picture_set, number, {left: before[0], right: before[1]})
            for contender, own_result in ((left, result), (right, 1 - result)):
                tally = _TALLY[own_result]
                sql.run(f"UPDATE contenders SET {tally} = {tally} - 1 WHERE id = ?", contender)
            sets.count_votes(sql, picture_set, -1)

        dealer = Dealer(sql, picture_set, voter)
        first, second = (dealer.board.roster.by_id.get(item) for item in items_of(key))
        if first is None or second is None:
            turn = dealer.turn()
        else:
            pair = (first, second) if first.contender_id == left else (second, first)
            if picture_set.votes_per_voter:
                dealer.keep_hand([pair, *dealer.stored_hand()])
            turn = dealer.turn_with(dealer.ballot(pair, attempt + 1))
        casting.save_voter(sql, voter)
        return turn


def _own_vote(sql: Sql, voter: Voter, vote_id: str) -> Row | None:
    if not (vote_id.isascii() and vote_id.isdecimal() and len(vote_id) < 18):
        return None
    return sql.one(
        "SELECT id, undone, cast_at, pair, attempt, left_id, right_id, result,"
        " left_before, right_before FROM votes WHERE id = ? AND voter_id = ?",
        *(int(vote_id), voter.id),
    )


def _check_recent(
    sql: Sql, picture_set: PictureSet, voter: Voter, vote_id: int, cast_at: float
) -> None:
    settings = site().settings
    # `voter_id + 0` keeps the search in the log's short tail, out of the voter's long history.
    if time.time() - cast_at > settings["UNDO_SECONDS"] or settings["UNDO_DEPTH"] <= sql.value(
        "SELECT count(DISTINCT pair) FROM votes WHERE set_id = ? AND id > ? AND voter_id + 0 = ?",
        *(picture_set.id, vote_id, voter.id),
    ):
        raise Conflict(translatable("It is too late to undo that vote."), "too_late")


def _replay_after(
    sql: Sql, picture_set: PictureSet, vote_id: int, changed: dict[int, float]
) -> None:
    """Follows a change of ratings through the later votes; the untouched ones stay as stored."""
    rule = picture_set.rule
    for rows in replay.log_batches(sql, picture_set, vote_id):
        corrections = []
        for later_id, left, right, result, left_before, right_before, _ in rows:
            if left in changed or right in changed:
                before = (
                    changed.setdefault(left, left_before),
                    changed.setdefault(right, right_before),
                )
                changed[left], changed[right] = rule.play(*before, result)
                corrections.append((*before, later_id))
        sql.many(replay.SAVE_HISTORY, corrections)
    sql.many(
        "UPDATE contenders SET elo = ? WHERE id = ?",
        [(elo, contender) for contender, elo in changed.items()],
    )

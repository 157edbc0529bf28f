"""Makes ratings equal a replay of the log again, after the log or the rule has changed."""

import logging
import time
from collections.abc import Iterable, Iterator

from facemash.db import Sql, reading
from facemash.db.transactions import Row
from facemash.rating.ledger import Ledger
from facemash.services import sets
from facemash.services.sets import PictureSet

log = logging.getLogger(__name__)

# Votes as `v`, for a FROM clause. A CROSS JOIN makes SQLite read the log first.
ANSWERED = (
    "votes v CROSS JOIN voters"
    " WHERE voters.id = v.voter_id AND v.result IS NOT NULL AND NOT v.undone"
)
COUNTED = f"{ANSWERED} AND NOT voters.excluded"
# A log up to this long is replayed inside the transaction that changed it.
SHORT_LOG = 20_000
# A background replay leaves votes this recent for its last step, so undoing one cannot disturb it.
RECENT_SECONDS = 120
_CLOCK_MARGIN_SECONDS = 20
# More imported votes than this are too many for that last step, which holds the set's lock.
_LONGEST_IMPORTED_TAIL = 100_000

_LOG = (
    "SELECT v.id, v.left_id, v.right_id, v.result, v.left_before, v.right_before,"
    f" CASE WHEN v.pair IS NULL THEN 0 ELSE v.cast_at END FROM {COUNTED}"
    " AND v.set_id = ? AND v.id > ? ORDER BY v.id"
)
SAVE_HISTORY = "UPDATE votes SET left_before = ?, right_before = ? WHERE id = ?"


class Replay(Ledger):
    last_vote = 0

    def follow(self, votes: Iterable[Row]) -> list[tuple[float, float, int]]:
        """Plays rows of the log, and returns the corrections that their history needs."""
        corrections = []
        for vote_id, left, right, result, left_before, right_before, _ in votes:
            before = self.play(left, right, result)
            if before != (left_before, right_before):
                corrections.append((*before, vote_id))
            self.last_vote = vote_id
        return corrections


def log_batches(sql: Sql, picture_set: PictureSet, after: int = 0) -> Iterator[list[Row]]:
    return sql.batches(_LOG, picture_set.id, after=after)


def stored_standings(sql: Sql, picture_set: PictureSet) -> list[Row]:
    return sql.all(
        "SELECT id, elo, wins, losses, ties FROM contenders WHERE set_id = ?", picture_set.id
    )


def save_standings(sql: Sql, ledger: Ledger, contenders: Iterable[int]) -> None:
    sql.many(
        "UPDATE contenders SET elo = ?, wins = ?, losses = ?, ties = ? WHERE id = ?",
        [(*ledger.standing(contender), contender) for contender in contenders],
    )


def has_long_log(sql: Sql, picture_set: PictureSet) -> bool:
    beyond = "SELECT 1 FROM votes WHERE set_id = ? LIMIT 1 OFFSET ?"
    return sql.one(beyond, picture_set.id, SHORT_LOG) is not None


def request(sql: Sql, picture_set: PictureSet) -> None:
    """Call inside the transaction that made the change. A long log is left for `finish`."""
    picture_set = sets.current(sql, picture_set)
    if has_long_log(sql, picture_set):
        sql.run("UPDATE sets SET replay_due = revision WHERE id = ?", picture_set.id)
    else:
        _complete(sql, picture_set, Replay(picture_set.rule))


def finish(slug: str) -> PictureSet:
    """Carries out a requested replay while voting goes on. Safe to kill, and to run twice."""
    while (picture_set := sets.find(slug)).replay_due:
        started = time.monotonic()
        ledger = Replay(picture_set.rule)
        if not _replay_settled_votes(picture_set, ledger):
            continue
        with sets.locked(slug) as (sql, now):
            if now.replay_due == picture_set.replay_due:
                _complete(sql, now, ledger)
                log.info("Replayed %s in %.1f s", slug, time.monotonic() - started)
    return picture_set


def _replay_settled_votes(picture_set: PictureSet, ledger: Replay) -> bool:
    """Plays all but the recent votes. False if the request was overtaken."""
    while True:
        horizon = time.time() - RECENT_SECONDS - _CLOCK_MARGIN_SECONDS
        rows = next(log_batches(reading(), picture_set, ledger.last_vote), [])
        settled = next((i for i, row in enumerate(rows) if row[-1] > horizon), len(rows))
        if corrections := ledger.follow(rows[:settled]):
            with sets.locked(picture_set.slug) as (sql, now):
                if now.replay_due != picture_set.replay_due:
                    return False
                sql.many(SAVE_HISTORY, corrections)
        if not rows or settled < len(rows):
            if not reading().one(
                "SELECT 1 FROM votes WHERE set_id = ? AND id > ? AND pair IS NULL LIMIT 1 OFFSET ?",
                *(picture_set.id, ledger.last_vote, _LONGEST_IMPORTED_TAIL),
            ):
                return True
            time.sleep(1)


def _complete(sql: Sql, picture_set: PictureSet, ledger: Replay) -> None:
    for rows in log_batches(sql, picture_set, ledger.last_vote):
        sql.many(SAVE_HISTORY, ledger.follow(rows))
    stored = stored_standings(sql, picture_set)
    save_standings(sql, ledger, [row[0] for row in stored if row[1:] != ledger.standing(row[0])])
    sql.run(
        "UPDATE sets SET votes = ?, replay_due = 0, revision = revision + 1, edits = edits + 1"
        " WHERE id = ?",
        ledger.votes,
        picture_set.id,
    )

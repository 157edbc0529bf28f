"""A set's ranking: a live page of it, or all of it computed afresh."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facemash.db import Sql, reading, snapshot
from facemash.db.transactions import Row, placeholders
from facemash.services import sets
from facemash.services.ranking import scoring
from facemash.services.ranking.live_scores import board_of
from facemash.services.ranking.scoring import Scores
from facemash.services.sets import PictureSet
from facemash.services.votelog import arrays, replay

# A leader less likely than this to be the best is too close to call.
CLEAR_LEAD = 0.9

_SELECT = (
    "SELECT c.id, c.public_id, c.title, coalesce(i.credit, ''), c.elo, c.wins, c.losses, c.ties"
    " FROM contenders c LEFT JOIN items i ON i.public_id = c.public_id WHERE NOT c.hidden"
)
_BY_ELO = f"{_SELECT} AND c.set_id = ? ORDER BY c.elo DESC, c.id DESC"
_FITTED = ["score", "low", "high", "best_rank", "worst_rank", "provisional"]


class RankedRow(NamedTuple):
    rank: int
    id: str
    title: str
    credit: str
    elo: float
    wins: int
    losses: int
    ties: int
    score: float
    low: float
    high: float
    best_rank: int
    worst_rank: int
    provisional: bool


class Ranking(NamedTuple):
    rows: list[RankedRow]
    total: int
    scores: Scores

    @property
    def has_clear_winner(self) -> bool:
        """For a ranking from the top. Elo's leader is not always the score's."""
        progress = self.scores.progress
        if not self.rows or progress is None or progress.leader_chance < CLEAR_LEAD:
            return False
        return bool(self.rows[0].score >= self.scores.records["score"].max())


def page(picture_set: PictureSet, limit: int, offset: int, order: str) -> Ranking:
    """Elo and the records are current; scores are those of the latest background fit."""
    sql = reading()
    board = board_of(sql, picture_set)
    if order == "elo":
        rows = sql.all(f"{_BY_ELO} LIMIT ? OFFSET ?", picture_set.id, limit, offset)
    else:
        rows = _in_order(sql, board.by_score[offset : offset + limit].tolist())
    ranked = _ranked(picture_set, rows, board.scores, offset)
    return Ranking(ranked, len(board.records), board.scores)


def latest_scores(picture_set: PictureSet) -> Scores:
    return board_of(reading(), picture_set).scores


def score_span(picture_set: PictureSet) -> tuple[float, float]:
    """The scale on which to draw the intervals."""
    return board_of(reading(), picture_set).score_span


def row_of(picture_set: PictureSet, public_id: str) -> RankedRow | None:
    sql = reading()
    row = sql.one(f"{_SELECT} AND c.public_id = ? AND c.set_id = ?", public_id, picture_set.id)
    if row is None:
        return None
    board = board_of(sql, picture_set, with_every_upload=True)
    if picture_set.order == "elo":
        ahead = sql.value(
            "SELECT count(*) FROM contenders WHERE set_id = ? AND NOT hidden"
            " AND elo >= ? AND (elo > ? OR id > ?)",
            *(picture_set.id, row[4], row[4], row[0]),
        )
    else:
        ahead = int(np.argmax(board.by_score == row[0]))
    return _ranked(picture_set, [row], board.scores, ahead)[0]


def refitted(picture_set: PictureSet) -> Ranking:
    """The whole ranking from one moment's votes, in the order of the set's mode."""
    replay.finish(picture_set.slug)
    with snapshot() as sql:
        picture_set = sets.current(sql, picture_set)
        log = arrays.load(sql, picture_set)
        rows = sql.all(_BY_ELO, picture_set.id)
    return _whole(picture_set, rows, scoring.compute(picture_set, log))


def for_visitors(picture_set: PictureSet) -> Ranking:
    """The whole ranking. Fitting a long log is more work than a visitor may ask for."""
    sql = reading()
    if not replay.has_long_log(sql, picture_set):
        return refitted(picture_set)
    return _whole(picture_set, sql.all(_BY_ELO, picture_set.id), latest_scores(picture_set))


def _whole(picture_set: PictureSet, rows: list[Row], scores: Scores) -> Ranking:
    if picture_set.order == "score":
        score = dict(scores.records[["id", "score"]].tolist())
        rows.sort(key=lambda row: (-score.get(row[0], picture_set.rule.start), row[0]))
    return Ranking(_ranked(picture_set, rows, scores, 0), len(rows), scores)


def _in_order(sql: Sql, ids: list[int]) -> list[Row]:
    found = {row[0]: row for row in sql.all(f"{_SELECT} AND c.id IN ({placeholders(ids)})", *ids)}
    return [found[contender] for contender in ids if contender in found]


def _ranked(
    picture_set: PictureSet, rows: list[Row], scores: Scores, ahead: int
) -> list[RankedRow]:
    ids = np.array([row[0] for row in rows], dtype=np.int64)
    fitted: NDArray[Any] = scores.covering(ids, picture_set.rule.start)[_FITTED]
    return [
        RankedRow(rank, *row[1:], *fit)
        for rank, (row, fit) in enumerate(zip(rows, fitted.tolist(), strict=True), ahead + 1)
    ]

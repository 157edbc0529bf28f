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


def page(pictures: PictureSet, limit: int, offset: int, order: str) -> Ranking:
    """Elo and the records are current; scores are those of the latest background fit."""
    sql = reading()
    board = board_of(sql, pictures)
    if order == "elo":
        rows = sql.all(f"{_BY_ELO} LIMIT ? OFFSET ?", pictures.id, limit, offset)
    else:
        rows = _in_order(sql, board.by_score[offset : offset + limit].tolist())
    ranked = _ranked(pictures, rows, board.scores, offset)
    return Ranking(ranked, len(board.records), board.scores)


def latest_scores(pictures: PictureSet) -> Scores:
    return board_of(reading(), pictures).scores


def score_span(pictures: PictureSet) -> tuple[float, float]:
    """The scale on which to draw the intervals."""
    return board_of(reading(), pictures).score_span


def row_of(pictures: PictureSet, public_id: str) -> RankedRow | None:
    sql = reading()
    row = sql.one(f"{_SELECT} AND c.public_id = ? AND c.set_id = ?", public_id, pictures.id)
    if row is None:
        return None
    board = board_of(sql, pictures, with_every_upload=True)
    if pictures.order == "elo":
        ahead = sql.value(
            "SELECT count(*) FROM contenders WHERE set_id = ? AND NOT hidden"
            " AND elo >= ? AND (elo > ? OR id > ?)",
            *(pictures.id, row[4], row[4], row[0]),
        )
    else:
        ahead = int(np.argmax(board.by_score == row[0]))
    return _ranked(pictures, [row], board.scores, ahead)[0]


def refitted(pictures: PictureSet) -> Ranking:
    """The whole ranking from one moment's votes, in the order of the set's mode."""
    replay.finish(pictures.slug)
    with snapshot() as sql:
        pictures = sets.current(sql, pictures)
        log = arrays.load(sql, pictures)
        rows = sql.all(_BY_ELO, pictures.id)
    return _whole(pictures, rows, scoring.compute(pictures, log))


def for_visitors(pictures: PictureSet) -> Ranking:
    """The whole ranking. Fitting a long log is more work than a visitor may ask for."""
    sql = reading()
    if not replay.has_long_log(sql, pictures):
        return refitted(pictures)
    return _whole(pictures, sql.all(_BY_ELO, pictures.id), latest_scores(pictures))


def _whole(pictures: PictureSet, rows: list[Row], scores: Scores) -> Ranking:
    if pictures.order == "score":
        score = dict(scores.records[["id", "score"]].tolist())
        rows.sort(key=lambda row: (-score.get(row[0], pictures.rule.start), row[0]))
    return Ranking(_ranked(pictures, rows, scores, 0), len(rows), scores)


def _in_order(sql: Sql, ids: list[int]) -> list[Row]:
    found = {row[0]: row for row in sql.all(f"{_SELECT} AND c.id IN ({placeholders(ids)})", *ids)}
    return [found[contender] for contender in ids if contender in found]


def _ranked(pictures: PictureSet, rows: list[Row], scores: Scores, ahead: int) -> list[RankedRow]:
    ids = np.array([row[0] for row in rows], dtype=np.int64)
    fitted: NDArray[Any] = scores.covering(ids, pictures.rule.start)[_FITTED]
    return [
        RankedRow(rank, *row[1:], *fit)
        for rank, (row, fit) in enumerate(zip(rows, fitted.tolist(), strict=True), ahead + 1)
    ]

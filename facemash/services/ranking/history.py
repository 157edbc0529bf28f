"""One contender's past: its rating over time, and its record against each opponent."""

from typing import NamedTuple

from facemash.db import reading
from facemash.services.sets import PictureSet
from facemash.services.votelog.replay import COUNTED

LATEST_MATCHES = 1000
_OPPONENTS = 50
_CONTENDER = "(SELECT id FROM contenders WHERE public_id = ?)"


class Point(NamedTuple):
    time: float | None
    elo: float


class Opponent(NamedTuple):
    id: str
    title: str
    wins: int
    ties: int
    losses: int


def ratings_over_time(picture_set: PictureSet, public_id: str) -> list[Point]:
    """The rating before the first of its latest matches, and after each."""
    sql, rule = reading(), picture_set.rule
    matches = []
    for side, column in enumerate(("left_id", "right_id")):
        matches += sql.all(
            f"SELECT v.id, {side}, v.cast_at, v.left_before, v.right_before, v.result"
            f" FROM {COUNTED} AND v.{column} = {_CONTENDER} ORDER BY v.id DESC LIMIT ?",
            *(public_id, LATEST_MATCHES),
        )
    points: list[Point] = []
    for _, side, time, left, right, result in sorted(matches)[-LATEST_MATCHES:]:
        if not points:
            points.append(Point(time, (left, right)[side]))
        points.append(Point(time, rule.play(left, right, result)[side]))
    return points


def head_to_head(public_id: str) -> list[Opponent]:
    """The visible opponents that it met most often."""
    rows = reading().all(
        "SELECT c.public_id, c.title, count(*) FILTER (WHERE met.result = 1),"
        " count(*) FILTER (WHERE met.result = 0.5), count(*) FILTER (WHERE met.result = 0) FROM ("
        f" SELECT v.right_id AS opponent, v.result FROM {COUNTED} AND v.left_id = {_CONTENDER}"
        f" UNION ALL SELECT v.left_id, 1 - v.result FROM {COUNTED} AND v.right_id = {_CONTENDER}"
        ") met JOIN contenders c ON c.id = met.opponent WHERE NOT c.hidden"
        " GROUP BY c.id ORDER BY count(*) DESC, c.elo DESC LIMIT ?",
        *(public_id, public_id, _OPPONENTS),
    )
    return [Opponent._make(row) for row in rows]

"""A set's votes, ranking and preferences as files, streamed."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import select

from facemash.db import batches, db, snapshot
from facemash.db.models import Contender, Vote, Voter
from facemash.rating.elo import DRAW, LOSS, WIN
from facemash.services import votelog
from facemash.services.ranking import standings, win_rates
from facemash.services.sets import PictureSet
from facemash.votefiles import write_csv, write_json, write_json_lines

RANKING_COLUMNS = ("rank", "title", "elo", "score", "low", "high", "wins", "losses", "ties")
PREFERENCE_COLUMNS = ("prompt", "chosen", "rejected", "chosen_contender", "rejected_contender")
TABLES = ("votes", "ranking", "preferences")
MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "jsonl": "application/jsonl"}

_WINNERS = {WIN: "left", LOSS: "right", DRAW: "tie"}

Rows = Iterable[Sequence[object]]


class _Vote(NamedTuple):
    left: str
    right: str
    winner: str
    voter: str
    time: str | None
    left_id: str
    right_id: str
    prompt: str


def default_format(table: str) -> str:
    return "jsonl" if table == "preferences" else "csv"


def export(
    picture_set: PictureSet, table: str, file_format: str, for_visitor: bool = False
) -> Iterator[bytes]:
    if table == "ranking":
        ranking = (
            standings.for_visitors(picture_set) if for_visitor else standings.refitted(picture_set)
        )
        rows = map(attrgetter(*RANKING_COLUMNS), ranking.rows)
        return write(RANKING_COLUMNS, rows, file_format)
    if table == "votes":
        columns = _Vote._fields if picture_set.kind.has_prompts else _Vote._fields[:-1]
        return write(columns, (vote[: len(columns)] for vote in _votes(picture_set)), file_format)
    picture_set.kind.require_preferences()
    return write(PREFERENCE_COLUMNS, _preferences(picture_set), file_format)


def write(columns: Sequence[str], rows: Rows, file_format: str) -> Iterator[bytes]:
    if file_format == "csv":
        return write_csv(columns, rows)
    return write_json(columns, rows) if file_format == "json" else write_json_lines(columns, rows)


def iso_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def _votes(picture_set: PictureSet) -> Iterator[_Vote]:
    contenders = select(Contender.id, Contender.title, Contender.public_id)
    log = votelog.counted(
        Vote.id, Vote.left_id, Vote.right_id, Vote.result, Voter.label, Vote.cast_at, Vote.prompt
    ).outerjoin(Voter)  # which makes SQLite read the log first, in its order
    with snapshot():
        rows = db.session.execute(contenders.filter_by(set_id=picture_set.id))
        names = {row.id: (row.title, row.public_id) for row in rows}
        for batch in batches(log.where(Vote.set_id == picture_set.id), Vote.id):
            for _, left, right, result, voter, time, prompt in batch:
                (a, a_id), (b, b_id) = names[left], names[right]
                yield _Vote(a, b, _WINNERS[result], voter, iso_time(time), a_id, b_id, prompt)


def _preferences(picture_set: PictureSet) -> Rows:
    """Decisive votes only: a tie prefers nothing. A hidden output takes its votes with it."""
    texts, outputs = win_rates.prompt_texts(picture_set), win_rates.outputs(picture_set)
    hidden = win_rates.hidden_outputs(picture_set)
    for left, right, winner, *_, prompt in _votes(picture_set):
        if winner != "tie" and hidden.isdisjoint([(prompt, left), (prompt, right)]):
            names = (left, right) if winner == "left" else (right, left)
            # An imported vote may be on a prompt that has no picture here.
            paths = (outputs.get((prompt, name), (None, None))[1] for name in names)
            yield texts.get(prompt, prompt), *paths, *names

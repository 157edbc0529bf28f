"""The ranking as visitors read it: by one whole number, with equal ones sharing a place."""

import bisect
import math
from typing import NamedTuple

from sqlalchemy import func, select

from facemash.db import db
from facemash.db.models import Contender, Item
from facemash.services.ranking import live_scores, standings
from facemash.services.ranking.standings import RankedRow, Ranking
from facemash.services.sets import PictureSet, memos
from facemash.text import folded


class _Index(NamedTuple):
    """The visible contenders, best first."""

    ids: list[int]
    texts: list[str]
    # Negated, so that they rise.
    ratings: list[int]


def whole(rating: float) -> int:
    return math.floor(rating + 0.5)


def page(picture_set: PictureSet, limit: int, offset: int, order: str) -> Ranking:
    ranking = standings.page(picture_set, limit, offset, order)
    first = place_of(picture_set, ranking.rows[0], order) if offset and ranking.rows else 1
    return ranking._replace(rows=shared(ranking.rows, order, first))


def shared(rows: list[RankedRow], order: str, first: int = 1) -> list[RankedRow]:
    """Consecutive rows, each with its place for its rank. `first` is the first one's place."""
    places: dict[int, int] = {}
    return [
        row._replace(rank=places.setdefault(whole(getattr(row, order)), row.rank if i else first))
        for i, row in enumerate(rows)
    ]


def place_of(picture_set: PictureSet, row: RankedRow, order: str) -> int:
    higher = whole(getattr(row, order)) + 0.5
    if order == "score":
        return 1 + int((live_scores.of(picture_set).records["score"] >= higher).sum())
    ahead = select(func.count(Contender.id)).filter_by(set_id=picture_set.id, hidden=False)
    return 1 + db.session.scalars(ahead.where(Contender.elo >= higher)).one()


def search(picture_set: PictureSet, words: str, limit: int, offset: int, order: str) -> Ranking:
    """Those with every word in their title or credit, at their places in the whole ranking."""
    index = memos.recall(picture_set, ("index", order), lambda: _index(picture_set, order)).value
    found = [*range(len(index.ids))]
    for word in folded(words).split():
        found = [i for i in found if word in index.texts[i]]
    places = {
        index.ids[i]: 1 + bisect.bisect_left(index.ratings, index.ratings[i])
        for i in found[offset : offset + limit]
    }
    rows = standings.rows_at(picture_set, places)
    return Ranking(rows, len(found), live_scores.of(picture_set).scores)


def _index(picture_set: PictureSet, order: str) -> _Index:
    query = (
        select(Contender.id, Contender.elo, Contender.title, Item.credit)
        .outerjoin(Item, Item.public_id == Contender.public_id)
        .where(Contender.set_id == picture_set.id, ~Contender.hidden)
    )
    scores = dict(live_scores.of(picture_set).records[["id", "score"]].tolist())
    entries = sorted(
        (-(elo if order == "elo" else scores.get(key, elo)), key, folded(f"{title} {credit or ''}"))
        for key, elo, title, credit in db.session.execute(query)
    )
    return _Index(
        [key for _, key, _ in entries],
        [text for *_, text in entries],
        [-whole(-negated) for negated, *_ in entries],
    )

"""The ranking as visitors read it: by one whole number, with equal ones sharing a place."""

import math

import numpy as np
from sqlalchemy import bindparam, func, select

from facemash.db import Prepared, db
from facemash.db.models import Contender, Item
from facemash.services.ranking import live_scores, standings
from facemash.services.ranking.standings import RankedRow, Ranking
from facemash.services.sets import PictureSet, cache
from facemash.text import folded

_elo_ratings = Prepared(
    lambda: select(Contender.id, Contender.elo).filter_by(set_id=bindparam("set"), hidden=False)
)


def whole(rating: float) -> int:
    return math.floor(rating + 0.5)


def page(picture_set: PictureSet, limit: int, offset: int, order: str) -> Ranking:
    ranking = standings.page(picture_set, limit, offset, order)
    first = place_of(picture_set, ranking.rows[0], order) if offset and ranking.rows else 1
    return ranking._replace(rows=with_joint_places(ranking.rows, order, first))


def with_joint_places(rows: list[RankedRow], order: str, first: int = 1) -> list[RankedRow]:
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
    live, wanted = live_scores.of(picture_set), folded(words).split()
    texts = cache.get(picture_set, "texts", lambda: _texts(picture_set), follows=("uploads",))
    found = [*texts]
    for word in wanted:
        found = [key for key in found if word in texts[key]]
    scores = live.records[["id", "score"]]
    ratings = dict(_elo_ratings(set=picture_set.id) if order == "elo" else scores.tolist())
    found = sorted(filter(ratings.__contains__, found), key=lambda key: (-ratings[key], key))
    every = np.fromiter(ratings.values(), float)
    places = {
        key: 1 + int((every >= whole(ratings[key]) + 0.5).sum())
        for key in found[offset : offset + limit]
    }
    return Ranking(standings.rows_at(picture_set, places), len(found), live.scores)


def _texts(picture_set: PictureSet) -> dict[int, str]:
    """What a search looks in, by contender id."""
    query = (
        select(Contender.id, Contender.title, Item.credit)
        .outerjoin(Item, Item.public_id == Contender.public_id)
        .where(Contender.set_id == picture_set.id, ~Contender.hidden)
    )
    rows = db.session.execute(query)
    return {key: folded(f"{title} {credit or ''}") for key, title, credit in rows}

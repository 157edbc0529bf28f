"""The latest fit, laid over the contenders that are visible now."""

import numpy as np
from sqlalchemy import select

from facemash.db import db
from facemash.db.models import Contender
from facemash.services.ranking import scoring
from facemash.services.sets import PictureSet, cache


class LiveScores:
    def __init__(self, picture_set: PictureSet) -> None:
        query = select(Contender.id).filter_by(set_id=picture_set.id, hidden=False)
        ids = np.sort(np.array(db.session.scalars(query).all(), dtype=np.int64))
        start = picture_set.rule.start
        self.scores = scoring.latest(picture_set)
        self.records = self.scores.covering(ids, start)
        # Contender ids, best first.
        self.by_score = ids[np.argsort(-self.records["score"], kind="stable")]
        # The lowest and highest ends of all intervals: the scale on which to draw them.
        self.span = (
            float(self.records["low"].min(initial=start - 1)),
            float(self.records["high"].max(initial=start + 1)),
        )


def of(picture_set: PictureSet) -> LiveScores:
    return cache.get(
        picture_set, "live scores", lambda: LiveScores(picture_set), follows=("uploads", "fitted")
    )

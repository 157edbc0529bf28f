"""The latest fit, laid over the contenders that are visible now. Each process keeps one a set."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from facemash.db import db
from facemash.db.models import Contender
from facemash.services.ranking import scoring
from facemash.services.ranking.scoring import Scores
from facemash.services.sets import PictureSet
from facemash.services.sets.caches import LARGE_SET, SetCache


class LiveScores:
    def __init__(self, contender_ids: NDArray[np.int64], scores: Scores, start: float) -> None:
        self.scores = scores
        self.records = scores.covering(contender_ids, start)
        self._start = start

    @cached_property
    def by_score(self) -> NDArray[np.int64]:
        """Contender ids, best first."""
        ids: NDArray[np.int64] = self.records["id"]
        return ids[np.argsort(-self.records["score"], kind="stable")]

    @cached_property
    def span(self) -> tuple[float, float]:
        """The lowest and highest ends of all intervals: the scale on which to draw them."""
        return (
            float(self.records["low"].min(initial=self._start - 1)),
            float(self.records["high"].max(initial=self._start + 1)),
        )


class _Visible:
    def __init__(self, picture_set: PictureSet) -> None:
        query = select(Contender.id).filter_by(set_id=picture_set.id, hidden=False)
        self.ids = np.sort(np.array(db.session.scalars(query).all(), dtype=np.int64))
        self.live: LiveScores | None = None


_visible = SetCache(_Visible, "uploads", lambda visible: len(visible.ids) > LARGE_SET)


def of(picture_set: PictureSet, may_lag: bool = True) -> LiveScores:
    visible, scores = _visible(picture_set, may_lag), scoring.latest(picture_set)
    if (live := visible.live) is None or live.scores is not scores:
        visible.live = live = LiveScores(visible.ids, scores, picture_set.rule.start)
    return live

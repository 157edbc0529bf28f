"""What a process remembers of each set between requests: its roster and its latest scores."""

import threading
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from facemash.db import Sql
from facemash.rating.pairing import Matchmaker
from facemash.services.ranking import scoring
from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.services.voting.deck import Roster

_SETS_REMEMBERED = 64


class Board:
    def __init__(self, sql: Sql, picture_set: PictureSet, roster: Roster) -> None:
        self._set = picture_set
        self.roster = roster
        self.scores = scoring.latest(sql, picture_set)
        # Indexed by the roster's contender numbers.
        self.records = self.scores.covering(roster.contender_ids, picture_set.rule.start)

    def serves(self, picture_set: PictureSet) -> bool:
        return self._set.fitted >= picture_set.fitted and self.roster.serves(picture_set)

    @cached_property
    def by_score(self) -> NDArray[np.int64]:
        """Contender ids, best first."""
        return self.roster.contender_ids[np.argsort(-self.records["score"], kind="stable")]

    @cached_property
    def score_span(self) -> tuple[float, float]:
        """The lowest and highest ends of all intervals."""
        start = self._set.rule.start
        return (
            float(self.records["low"].min(initial=start - 1)),
            float(self.records["high"].max(initial=start + 1)),
        )

    @cached_property
    def matchmaker(self) -> Matchmaker:
        score, sd, games = (self.records[name].copy() for name in ("score", "sd", "games"))
        return Matchmaker(self._set.pairing, self._set.top_k, score, sd, games)


class _Boards:
    def __init__(self) -> None:
        self.by_set: dict[int, Board] = {}
        self.loading = threading.Lock()


def board_of(sql: Sql, picture_set: PictureSet, with_every_upload: bool = False) -> Board:
    boards = site().shared(_Boards)
    board = boards.by_set.get(picture_set.id)
    if board and board.serves(picture_set) and not with_every_upload:
        return board
    with boards.loading:
        board = boards.by_set.get(picture_set.id)
        if (
            board is None
            or not board.roster.serves(picture_set)
            or (with_every_upload and not board.roster.has_every_upload(picture_set))
        ):
            board = Board(sql, picture_set, Roster(sql, picture_set))
        elif not board.serves(picture_set):
            board = Board(sql, picture_set, board.roster)
        boards.by_set.pop(picture_set.id, None)
        boards.by_set[picture_set.id] = board
        if len(boards.by_set) > _SETS_REMEMBERED:
            del boards.by_set[next(iter(boards.by_set))]
        return board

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
    def __init__(self, sql: Sql, pictures: PictureSet, roster: Roster) -> None:
        self._set = pictures
        self.roster = roster
        self.scores = scoring.latest(sql, pictures)
        # Indexed by the roster's contender numbers.
        self.records = self.scores.covering(roster.contender_ids, pictures.rule.start)

    def serves(self, pictures: PictureSet) -> bool:
        return self._set.fitted >= pictures.fitted and self.roster.serves(pictures)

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


def board_of(sql: Sql, pictures: PictureSet, with_every_upload: bool = False) -> Board:
    boards = site().shared(_Boards)
    board = boards.by_set.get(pictures.id)
    if board and board.serves(pictures) and not with_every_upload:
        return board
    with boards.loading:
        board = boards.by_set.get(pictures.id)
        if (
            board is None
            or not board.roster.serves(pictures)
            or (with_every_upload and not board.roster.has_every_upload(pictures))
        ):
            board = Board(sql, pictures, Roster(sql, pictures))
        elif not board.serves(pictures):
            board = Board(sql, pictures, board.roster)
        boards.by_set.pop(pictures.id, None)
        boards.by_set[pictures.id] = board
        if len(boards.by_set) > _SETS_REMEMBERED:
            del boards.by_set[next(iter(boards.by_set))]
        return board

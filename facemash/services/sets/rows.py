"""Finds sets, and tells other processes' caches when one has changed."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from facemash.db import Sql, reading, writing
from facemash.errors import NotFound, translatable
from facemash.rating.elo import Rule
from facemash.rating.rules import rule_of
from facemash.services.sets.settings import DEFAULTS, SLUG


class PictureSet(NamedTuple):
    """A row of `sets` at one moment. db/models.py explains the counters."""

    id: int
    slug: str
    title: str
    question: str
    preset: str
    mode: str
    top_k: int
    status: str
    closes_at: float | None
    results: str
    visibility: str
    votes_per_voter: int | None
    invite_only: bool
    arena: bool
    elo: str
    votes: int
    revision: int
    edits: int
    uploads: int
    fitted: int
    replay_due: int

    @property
    def rule(self) -> Rule:
        return _parse_rule(self.elo)

    @property
    def is_open(self) -> bool:
        return self.status == "open" and (self.closes_at is None or time.time() < self.closes_at)

    @property
    def order(self) -> str:
        return "elo" if self.mode == "classic" else "score"

    @property
    def pairing(self) -> str:
        """In a contest every entry deserves an equal share of the few votes there are."""
        if self.mode == "classic" and self.votes_per_voter:
            return "even"
        return "even" if self.preset == "contest" and self.mode != "top" else self.mode

    @property
    def skips_per_voter(self) -> int | None:
        """Limited under a quota, so that nobody can skip until their own entry comes up."""
        return self.votes_per_voter and max(3, self.votes_per_voter // 5)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("title", *DEFAULTS)} | {
            "invite_only": bool(self.invite_only),
            "arena": bool(self.arena),
            "elo": json.loads(self.elo),
        }


_SELECT = f"SELECT {', '.join(PictureSet._fields)} FROM sets"


@lru_cache(maxsize=256)
def _parse_rule(elo: str) -> Rule:
    return rule_of(json.loads(elo))


def no_such_set() -> NotFound:
    return NotFound(translatable("There is no set at this address."))


def find(slug: str) -> PictureSet:
    return _by_slug(reading(), slug, "")


def current(sql: Sql, picture_set: PictureSet) -> PictureSet:
    """The set as `sql`'s transaction sees it."""
    return _by_slug(sql, picture_set.slug, "")


def every_set() -> list[PictureSet]:
    rows = reading().all(f"{_SELECT} WHERE slug IS NOT NULL ORDER BY id DESC")
    return [PictureSet._make(row) for row in rows]


def outdated() -> list[PictureSet]:
    """The sets whose stored fit is behind their votes, or whose replay is unfinished."""
    rows = reading().all(
        f"{_SELECT} WHERE slug IS NOT NULL AND (fitted < revision OR replay_due > 0)"
    )
    return [PictureSet._make(row) for row in rows]


@contextmanager
def locked(slug: str) -> Iterator[tuple[Sql, PictureSet]]:
    """A transaction in which nobody else writes to the set, so that log order is commit order."""
    with writing() as sql:
        yield sql, _by_slug(sql, slug, "" if sql.is_sqlite else " FOR NO KEY UPDATE")


@contextmanager
def editing(slug: str) -> Iterator[tuple[Sql, PictureSet]]:
    """`locked`, for a change that every process must notice at once."""
    with locked(slug) as (sql, picture_set):
        sql.run(
            "UPDATE sets SET revision = revision + 1, edits = edits + 1 WHERE id = ?",
            picture_set.id,
        )
        yield sql, picture_set


def count_votes(sql: Sql, picture_set: PictureSet, change: int) -> None:
    sql.run(
        "UPDATE sets SET votes = votes + ?, revision = revision + 1 WHERE id = ?",
        change,
        picture_set.id,
    )


def _by_slug(sql: Sql, slug: str, locking: str) -> PictureSet:
    row = sql.one(f"{_SELECT} WHERE slug = ?{locking}", slug) if SLUG.fullmatch(slug) else None
    if row is None:
        raise no_such_set()
    return PictureSet._make(row)

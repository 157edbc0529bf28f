"""Reads, locks and writes a set's row, whose counters tell every process what has changed."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, ScalarSelect, bindparam, delete, select, update

from facemash.db import Prepared, db, writing
from facemash.db.models import Set
from facemash.errors import NotFound, translatable
from facemash.rating.elo import Rule
from facemash.rating.rules import rule_of
from facemash.services import clock
from facemash.services.sets.kinds import ARENA, GALLERY, Kind
from facemash.services.sets.settings import DEFAULTS, EARLY_STAGES, SLUG

_STORED_AS_JSON = [name for name, value in DEFAULTS.items() if isinstance(value, dict | list)]
_FLAGS = [name for name, value in DEFAULTS.items() if isinstance(value, bool)]


class PictureSet(NamedTuple):
    """A row of `sets` at one moment. db/models.py explains the counters."""

    read_at: float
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
    even_exposure: bool
    culling: bool
    full_resolution: bool
    captions: bool
    assist: bool
    intro: str
    outro: str
    opens_at: float | None
    entries_per_voter: int
    next_set: str | None
    voter_parameter: str | None
    completion: str | None
    display: str
    allow: str
    embed_origins: str
    elo: str
    votes: int
    revision: int
    edits: int
    uploads: int
    fitted: int
    replay_due: int

    @property
    def kind(self) -> Kind:
        return ARENA if self.arena else GALLERY

    @property
    def rule(self) -> Rule:
        return _parse_rule(self.elo)

    @property
    def is_open(self) -> bool:
        return self.status == "open" and (self.closes_at is None or self.read_at < self.closes_at)

    @property
    def stage(self) -> str:
        """Draft, entries, open or closed, with the closing time taken into account."""
        return "closed" if self.status == "open" and not self.is_open else self.status

    @property
    def is_for_maintainers(self) -> bool:
        return self.visibility == "private" or self.status == "draft"

    @property
    def is_for_guests(self) -> bool:
        """Whether its pictures are kept from everyone without an invitation."""
        return bool(self.invite_only) and self.results == "hidden"

    @property
    def is_early(self) -> bool:
        """Voting has yet to open."""
        return self.status in EARLY_STAGES

    @property
    def takes_entries(self) -> bool:
        is_in_time = self.stage in ("entries", "open")
        return is_in_time and self.entries_per_voter > 0 and self.kind.ranks_pictures

    @property
    def is_listed(self) -> bool:
        return self.visibility == "listed" and self.status != "draft"

    def allows(self, action: str) -> bool:
        """A tie, a skip or an undo."""
        return f'"{action}"' in self.allow

    @property
    def order(self) -> str:
        return "elo" if self.mode == "classic" else "score"

    @property
    def pairing(self) -> str:
        """Under a quota, random pairs would leave some entries with hardly any of the few votes."""
        if self.mode == "classic" and self.votes_per_voter:
            return "even"
        return "even" if self.even_exposure and self.mode != "top" else self.mode

    @property
    def only_votes_count(self) -> bool:
        """In an arena, a contest or a study, what a picture looks like must earn it nothing."""
        is_study = self.voter_parameter or self.completion or self.display == "exact"
        return bool(self.kind.is_blind or self.even_exposure or is_study)

    @property
    def is_assisted(self) -> bool:
        return self.assist and not self.only_votes_count

    @property
    def skips_per_voter(self) -> int | None:
        """Limited under a quota, so that nobody can skip until their own entry comes up."""
        return self.votes_per_voter and max(3, self.votes_per_voter // 5)

    @property
    def settings(self) -> dict[str, Any]:
        stored = {name: getattr(self, name) for name in ("title", *DEFAULTS)}
        flags = {name: bool(stored[name]) for name in _FLAGS}
        return stored | flags | {name: json.loads(stored[name]) for name in _STORED_AS_JSON}


_ROWS = select(*(getattr(Set, name) for name in PictureSet._fields[1:]))
_BY_SLUG = _ROWS.where(Set.slug == bindparam("slug"))
_find = Prepared(lambda: _BY_SLUG)
# SQLite's one writer needs no row lock, and its compiler leaves this out.
_lock = Prepared(lambda: _BY_SLUG.with_for_update(key_share=True))


@lru_cache(maxsize=256)
def _parse_rule(elo: str) -> Rule:
    return rule_of(json.loads(elo))


def no_such_set() -> NotFound:
    return NotFound(translatable("There is no set at this address."))


def find(slug: str) -> PictureSet:
    return _by_slug(_find, slug)


def every_set() -> list[PictureSet]:
    return _those_where()


def assisted() -> list[PictureSet]:
    return [
        picture_set for picture_set in _those_where(Set.assist.is_(True)) if picture_set.is_assisted
    ]


def outdated() -> list[PictureSet]:
    """The sets whose stored fit is behind their votes, or whose replay is unfinished."""
    return _those_where((Set.fitted < Set.revision) | (Set.replay_due > 0))


@contextmanager
def locking(slug: str) -> Iterator[PictureSet]:
    """A transaction in which nobody else writes to the set, so that log order is commit order."""
    with writing():
        yield _by_slug(_lock, slug)


@contextmanager
def changing(slug: str) -> Iterator[PictureSet]:
    """`locking`, for a change that every process must notice at once."""
    with changing_all([slug]) as [picture_set]:
        yield picture_set


@contextmanager
def changing_all(slugs: Iterable[str]) -> Iterator[list[PictureSet]]:
    """`changing`, for several sets. They are locked in one order, which rules out a deadlock."""
    with writing():
        locked = [_by_slug(_lock, slug) for slug in sorted(slugs)]
        for picture_set in locked:
            _update(picture_set.id, revision=Set.revision + 1, edits=Set.edits + 1)
        yield locked


def insert(slug: str, settings: Mapping[str, Any]) -> int:
    """Returns the new set's id."""
    db.session.add(row := Set(slug=slug, **_columns(settings)))
    db.session.flush()
    return row.id


def save_settings(picture_set: PictureSet, settings: Mapping[str, Any]) -> None:
    """Some or all of them. Call while `changing`."""
    _update(picture_set.id, **_columns(settings))


def note_upload(picture_set: PictureSet) -> None:
    _update(picture_set.id, revision=Set.revision + 1, uploads=Set.uploads + 1)


def outdate_fit(picture_set: PictureSet) -> None:
    _update(picture_set.id, revision=Set.revision + 1)


def note_fit(seen: PictureSet) -> None:
    _update(seen.id, fitted=seen.revision)


def retire(picture_set: PictureSet) -> None:
    """Frees its address at once. What it holds is then cleared away, and the row removed."""
    _update(picture_set.id, slug=None)


def retired_ids() -> list[int]:
    return [*db.session.scalars(select(Set.id).filter_by(slug=None))]


def still_retired(set_id: int) -> ScalarSelect[int]:
    """A restore may bring the set back, under the same id, between any two steps of clearing it."""
    return select(Set.id).filter_by(id=set_id, slug=None).scalar_subquery()


def remove_retired(set_id: int) -> None:
    db.session.execute(delete(Set).filter_by(id=set_id, slug=None))


def outdate_caches() -> None:
    """After a restore: running servers reload every set, and have its fit made anew."""
    # They may remember any set that ever had this id. No counter has outrun the microseconds.
    now = time.time_ns() // 1000
    db.session.execute(update(Set).values(revision=now, edits=now, fitted=0))
    db.session.execute(update(Set).where(Set.replay_due > 0).values(replay_due=now))


def _update(set_id: int, **values: object) -> None:
    db.session.execute(update(Set).filter_by(id=set_id).values(values))


def _columns(settings: Mapping[str, Any]) -> dict[str, Any]:
    as_json = {name: json.dumps(settings[name]) for name in _STORED_AS_JSON if name in settings}
    return {**settings, **as_json}


def status_at(now: float, status: str, opens_at: float | None) -> str:
    """The opening time needs no job to run: every read applies it."""
    return "open" if opens_at is not None and opens_at <= now and status in EARLY_STAGES else status


def _as_of(now: float, row: Iterable[Any]) -> PictureSet:
    stored = PictureSet(now, *row)
    status = status_at(now, stored.status, stored.opens_at)
    return stored if status == stored.status else stored._replace(status=status)


def _by_slug(statement: Prepared, slug: str) -> PictureSet:
    if not (rows := statement(slug=slug) if SLUG.fullmatch(slug) else None):
        raise no_such_set()
    return _as_of(clock.now(), rows[0])


def _those_where(*conditions: ColumnElement[bool]) -> list[PictureSet]:
    query = _ROWS.where(Set.slug.is_not(None), *conditions).order_by(Set.id.desc())
    now = clock.now()
    return [_as_of(now, row) for row in db.session.execute(query)]

"""What a process keeps of each set between requests, checked against the set's counters."""

import threading
import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from facemash.services.sets.rows import PictureSet
from facemash.services.site import site

T = TypeVar("T")

LARGE_SET = 1000
_SETS_KEPT = 64


class _Entry(NamedTuple, Generic[T]):
    value: T
    of: PictureSet
    rests_until: float


class SetCache(Generic[T]):
    """Loads anew after a maintainer's change, and after `counter` has risen.

    A value that `is_large` may lag behind that counter for a moment. During an upload to a large
    set, reloading after every file would stall the votes.
    """

    def __init__(
        self,
        load: Callable[[PictureSet], T],
        counter: str,
        is_large: Callable[[T], bool] = lambda _: False,
    ) -> None:
        self._load, self._counter, self._is_large = load, counter, is_large

    def __call__(self, picture_set: PictureSet, may_lag: bool = True) -> T:
        entries, loading = site().shared(self._new_store)
        if (entry := entries.get(picture_set.id)) and self._serves(entry, picture_set, may_lag):
            return entry.value
        with loading:
            entry = entries.pop(picture_set.id, None)
            if not (entry and self._serves(entry, picture_set, may_lag)):
                started = time.monotonic()
                value = self._load(picture_set)
                rest = 20 * (time.monotonic() - started) if self._is_large(value) else 0
                entry = _Entry(value, picture_set, started + rest)
            entries[picture_set.id] = entry
            if len(entries) > _SETS_KEPT:
                del entries[next(iter(entries))]
            return entry.value

    def _new_store(self) -> "tuple[dict[int, _Entry[T]], threading.Lock]":
        return {}, threading.Lock()

    def _serves(self, entry: _Entry[T], now: PictureSet, may_lag: bool) -> bool:
        is_current = getattr(entry.of, self._counter) >= getattr(now, self._counter)
        is_resting = may_lag and time.monotonic() < entry.rests_until
        return entry.of.edits >= now.edits and (is_current or is_resting)

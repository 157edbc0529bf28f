"""Remembers what is costly to work out about a set, so that viewers cannot crowd out voters.

A memo is exact for as long as it can afford to be. Asked for again and again while votes arrive,
it falls a little behind them instead. It never outlasts a maintainer's change.
"""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from facemash.services.sets import PictureSet
from facemash.services.site import site

T = TypeVar("T")

# Each renewal must be paid for with a rest of this many times its processor time.
_REST = 20
# With a poll every second, this keeps a live page under two seconds behind the votes.
_SHORTEST_REST_SECONDS = 0.6
# How much unused rest a memo can save up.
_CREDIT_SECONDS = 5.0
_MOST_KEPT = 256


@dataclass(frozen=True)
class Memo(Generic[T]):
    value: T
    of: PictureSet

    def may_stand_in(self, now: PictureSet) -> bool:
        return self.of.edits >= now.edits and self.of.stage == now.stage

    def is_exact(self, now: PictureSet) -> bool:
        counters = ("revision", "uploads", "fitted")
        return all(getattr(self.of, name) >= getattr(now, name) for name in counters)


@dataclass
class _Slot:
    memo: Memo[Any] | None = None
    rested_at: float = -_CREDIT_SECONDS
    renewing: threading.Lock = field(default_factory=threading.Lock)


class _Slots:
    def __init__(self) -> None:
        self._slots: dict[Hashable, _Slot] = {}
        self._guard = threading.Lock()

    def take(self, key: Hashable) -> _Slot:
        with self._guard:
            self._slots[key] = slot = self._slots.pop(key, None) or _Slot()
            if len(self._slots) > _MOST_KEPT:
                del self._slots[next(iter(self._slots))]
            return slot


def recall(picture_set: PictureSet, key: Hashable, work_out: Callable[[], T]) -> Memo[T]:
    """`key` must name everything but the set that `work_out` depends on."""
    slot = site().shared(_Slots).take((picture_set.id, key))
    memo = slot.memo
    if memo and memo.may_stand_in(picture_set):
        is_resting = time.monotonic() < slot.rested_at
        if memo.is_exact(picture_set) or is_resting or slot.renewing.locked():
            return memo
    with slot.renewing:
        if slot.memo and slot.memo is not memo and slot.memo.may_stand_in(picture_set):
            return slot.memo
        started = time.thread_time()
        slot.memo = renewed = Memo(work_out(), picture_set)
        rest = max(_REST * (time.thread_time() - started), _SHORTEST_REST_SECONDS)
        slot.rested_at = max(slot.rested_at, time.monotonic() - _CREDIT_SECONDS) + rest
        return renewed

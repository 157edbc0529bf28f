"""Whose turn it is for a worker."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum

from facemash.imaging.workers.jobs import Allowance
from facemash.imaging.workers.process import Worker

# Two at least, so that one is left for small files beside a visitor's large one.
WORKERS = max(2, min(os.cpu_count() or 1, 4))
# Larger files run side by side while their allowances add up to no more than this.
_SHARED_MEMORY = 700 * 2**20
_LOW_PRIORITY = 10
_IDLE_SECONDS = 20


class Size(IntEnum):
    SMALL = 0
    LARGE = 1
    SLOW = 2


@dataclass(eq=False)
class Turn:
    sender: str | None
    size: Size
    allowance: Allowance
    # When the file came, which starting again does not change.
    since: float
    begun: threading.Event = field(default_factory=threading.Event)

    @property
    def is_visitor(self) -> bool:
        return self.sender is not None

    @property
    def gives_way(self) -> bool:
        return self.is_visitor and self.size == Size.SLOW


class Scheduler:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[Turn] = []
        self._running: list[Turn] = []
        # Each with the timer that will stop it.
        self._idle: dict[Worker, threading.Timer] = {}

    @contextmanager
    def worker_for(self, turn: Turn) -> Iterator[Worker]:
        worker = None
        try:
            with self._lock:
                self._waiting.append(turn)
                self._begin_turns()
            turn.begun.wait()
            # A visitor is waiting for the answer. All other work leaves the processor to the votes.
            worker = self._take(0 if turn.is_visitor and not turn.gives_way else _LOW_PRIORITY)
            yield worker
        finally:
            with self._lock:
                if worker:
                    self._idle[worker] = threading.Timer(_IDLE_SECONDS, self._retire, [worker])
                    self._idle[worker].daemon = True
                    self._idle[worker].start()
                (self._running if turn.begun.is_set() else self._waiting).remove(turn)
                self._begin_turns()

    def must_give_way(self, turn: Turn) -> bool:
        """Whether to stop this file, and start it again later."""
        with self._lock:
            return turn.gives_way and self._has_better_claim()

    def _has_better_claim(self) -> bool:
        return any(each.size > Size.SMALL and not each.gives_way for each in self._waiting)

    def _begin_turns(self) -> None:
        while len(self._running) < WORKERS and (turn := self._next()):
            self._waiting.remove(turn)
            self._running.append(turn)
            turn.begun.set()

    def _next(self) -> Turn | None:
        """Visitors and the site share alike. Among visitors, an address with fewer files is first.

        Then the newer, which need not wait for the whole of a flood.
        """
        sides = Counter(each.is_visitor for each in self._running)
        files = Counter(each.sender for each in self._waiting + self._running)

        def rank(turn: Turn) -> tuple[float, ...]:
            among_visitors = (turn.gives_way, files[turn.sender], -turn.since)
            return sides[turn.is_visitor], *(among_visitors if turn.is_visitor else ())

        is_wanted = self._has_better_claim()
        queue = sorted((t for t in self._waiting if not (t.gives_way and is_wanted)), key=rank)
        # Only the first of the larger files may begin, or it might never find room.
        first = next((each for each in queue if each.size > Size.SMALL), None)
        allowed = first if first and self._has_room(first) else None
        return next((each for each in queue if each.size == Size.SMALL or each is allowed), None)

    def _has_room(self, turn: Turn) -> bool:
        larger = [each for each in self._running if each.size > Size.SMALL]
        if turn.is_visitor and any(each.is_visitor for each in larger):
            return False
        return not larger or sum(t.allowance.memory for t in [turn, *larger]) <= _SHARED_MEMORY

    def _take(self, niceness: int) -> Worker:
        """An idle worker is used again, or makes way for one of the right priority."""
        with self._lock:
            if not self._idle:
                return Worker(niceness)
            worker = max(self._idle, key=lambda idle: idle.niceness == niceness)
            self._idle.pop(worker).cancel()
        if worker.niceness == niceness:
            return worker
        worker.stop()
        return Worker(niceness)

    def _retire(self, worker: Worker) -> None:
        with self._lock:
            if self._idle.pop(worker, None):
                worker.stop()

"""One thread for the votes and pictures of a site that keeps everything on its own disk.

Threads that take turns in one interpreter spend a quarter of their time changing places. Here a
vote that waits for others to share its flush runs the next request itself, further down its stack.
"""

import asyncio
import contextvars
import math
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from facemash.services import background

T = TypeVar("T")

# How many requests may run inside one, at once and in all.
_DEEPEST = 16
_LONGEST = 64
_STUCK_SECONDS = 0.25


class Lane:
    def __init__(self) -> None:
        self._jobs = queue.SimpleQueue[tuple[asyncio.Future[Any], Callable[[], Any]]]()
        self._depth = self._length = 0
        self._busy_since = math.inf
        threading.Thread(target=self._work, name="lane", daemon=True).start()

    @property
    def is_stuck(self) -> bool:
        """As on a locked database. New requests are then better off on threads of their own."""
        return time.monotonic() - self._busy_since > _STUCK_SECONDS

    def run(self, job: Callable[[], T]) -> "asyncio.Future[T]":
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((future, job))
        return future

    def _work(self) -> None:
        background.offer_other_work(self._run_another)
        while True:
            future, job = self._jobs.get()
            self._busy_since, self._length = time.monotonic(), 0
            self._settle(future, job)
            self._busy_since = math.inf

    def _run_another(self) -> bool:
        if self._jobs.empty() or self._depth >= _DEEPEST or self._length >= _LONGEST:
            return False
        self._settle(*self._jobs.get())
        return True

    def _settle(self, future: "asyncio.Future[Any]", job: Callable[[], Any]) -> None:
        self._depth += 1
        self._length += 1
        settle: Callable[[Any], None]
        try:
            # In a context of its own, so that it sees nothing of the request that it interrupts.
            settle, outcome = future.set_result, contextvars.Context().run(job)
        except BaseException as error:
            settle, outcome = future.set_exception, error
        self._depth -= 1
        future.get_loop().call_soon_threadsafe(lambda: None if future.done() else settle(outcome))

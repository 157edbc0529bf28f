"""A memory budget that the threads of a process share, so that huge pictures take turns."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8


class MemoryBudget:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._free = capacity
        self._released = threading.Condition()
        # Held while waiting, so that a stream of small jobs cannot starve a large one.
        self._head_of_queue = threading.Lock()

    @contextmanager
    def reserve(self, amount: int) -> Iterator[None]:
        """Wait until `amount` bytes are free. A job larger than the budget runs alone."""
        amount = min(amount, self.capacity)
        with self._head_of_queue, self._released:
            self._released.wait_for(lambda: self._free >= amount)
            self._free -= amount
        try:
            yield
        finally:
            with self._released:
                self._free += amount
                self._released.notify_all()


def _share_one_heap_if_capped() -> None:
    """glibc reserves 64 MB for each thread, which `ulimit -v` counts though it is never used."""
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            mallopt = getattr(ctypes.CDLL(None), "mallopt", None)  # musl has none
            if mallopt:
                mallopt(_M_ARENA_MAX, 1)


_share_one_heap_if_capped()

# Half of a 1 GB machine: the rest is for the application and the files' own bytes.
DECODING_BUDGET = MemoryBudget(520_000_000)

"""A memory budget that the threads of a process share, so that huge pictures take turns."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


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


# Half of a 1 GB machine: the rest is for the application and the files' own bytes.
DECODING_BUDGET = MemoryBudget(520_000_000)

"""The inside of a worker: it takes pickled jobs on standard input, and answers on its output."""

import os
import pickle
import queue
import sys
import threading
import warnings
from typing import Any, NamedTuple

# The interpreter and the codecs.
_OWN_MEMORY = 60 * 2**20


class Allowance(NamedTuple):
    memory: int
    # Of processor time.
    seconds: float


class NeedsMore(Exception):
    def __init__(self, memory: int, seconds: float) -> None:
        super().__init__(memory, seconds)
        self.memory, self.seconds = memory, seconds


_allowance: Allowance | None = None


def require(memory: int, seconds: float = 0) -> None:
    """For a job that can estimate its cost. It starts again if that is more than it was given."""
    memory += _OWN_MEMORY
    if _allowance and (memory > _allowance.memory or seconds > _allowance.seconds):
        raise NeedsMore(memory, seconds)


def serve(niceness: int) -> None:
    global _allowance
    if sys.platform != "win32":
        os.nice(niceness)
    warnings.simplefilter("ignore")  # Pillow's, about odd metadata
    # Whatever a codec prints must not land among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    jobs = queue.SimpleQueue[Any]()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    answer: object = os.getpid()
    while True:
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
        (job, limits, _allowance), data = jobs.get()
        try:
            answer = job(data, limits)
        except Exception as error:
            # The traceback would keep the pixels.
            answer = error.with_traceback(None)
        del data


def _receive(jobs: queue.SimpleQueue[Any]) -> None:
    """The input closes however the parent ends, and the worker goes with it, even in mid-job."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)

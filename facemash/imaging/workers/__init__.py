"""Runs a decoder in another process, which is ended at a limit of time or memory.

A file first gets a small allowance, which suits a photograph. One that needs more, by its header or
by running out, starts again with a larger one. So no costly file holds up an ordinary one for long.

`scheduling` says whose turn it is, `process` is one worker seen from outside, and `jobs` is its
inside.

No pool library fits. pebble and billiard end a job by the clock, so a busy machine would refuse
good files. Neither watches a running job's memory, and each serves its queue in order, so an honest
entry would wait for every costly file before it.
"""

import functools
import time
from collections.abc import Callable
from typing import TypeVar, cast

from facemash.errors import translatable
from facemash.imaging.limits import Limits, Refused, describe_bytes
from facemash.imaging.workers.jobs import Allowance, NeedsMore
from facemash.imaging.workers.process import Ended
from facemash.imaging.workers.scheduling import Scheduler, Size, Turn

Data = TypeVar("Data")
Result = TypeVar("Result")

_SMALL_MEMORY = 200 * 2**20
_VISITORS_SECONDS = {Size.SMALL: 3, Size.LARGE: 8}
# Beside the largest file that is taken.
_MOST_MEMORY = 640 * 2**20

_scheduler = Scheduler()


def run(
    job: Callable[[Data, Limits], Result],
    data: Data | Callable[[], Data],
    limits: Limits,
    sender: str | None = None,
) -> Result:
    """`job(data, limits)`, or Refused. A function for `data` is called once a worker is free.

    `sender` is a visitor's address; None for the site's own work.
    """
    read = data if callable(data) else lambda: data
    most = Allowance(_MOST_MEMORY + limits.max_file_bytes, limits.max_seconds)
    size, memory, since = Size.SMALL, _SMALL_MEMORY, time.monotonic()
    while True:
        seconds = most.seconds if sender is None else _VISITORS_SECONDS.get(size, most.seconds)
        allowance = Allowance(min(memory, most.memory), min(seconds, most.seconds))
        turn = Turn(sender, size, allowance, since)
        # An estimate is no reason to refuse, so the last try ignores it.
        request = (job, limits, None if size == Size.SLOW else allowance)
        try:
            with _scheduler.worker_for(turn) as worker:
                must_give_way = functools.partial(_scheduler.must_give_way, turn)
                return cast(Result, worker.run(request, read, allowance, must_give_way))
        except NeedsMore as needs:
            if size == Size.SMALL and needs.seconds <= _VISITORS_SECONDS[Size.LARGE]:
                size, memory = Size.LARGE, max(memory, needs.memory)
                continue
        except Ended as ended:
            if size == Size.SLOW and ended.cause != "gave way":
                raise Refused(_explain(ended.cause, most)) from None
        size, memory = Size.SLOW, most.memory


def _explain(cause: str, most: Allowance) -> str:
    if cause == "time":
        return translatable(
            "This picture takes more than %(seconds)s seconds to read, which is the limit. "
            "Save a smaller copy as an ordinary JPEG.",
            seconds=most.seconds,
        )
    if cause == "memory":
        return translatable(
            "This picture takes more than %(memory)s of memory to read, which is the limit. "
            "Save a smaller copy as an ordinary JPEG.",
            memory=describe_bytes(most.memory),
        )
    return translatable(
        "The program that reads pictures stopped on this one. "
        "Open it and save it as a new JPEG or PNG."
    )

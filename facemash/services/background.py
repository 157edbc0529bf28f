"""Keeps heavy work from taking the processor away from votes."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import numpy  # noqa: F401 - only a library that is loaded can be limited
from threadpoolctl import threadpool_limits

from facemash.db import db

_this_thread = threading.local()


def lower_priority() -> None:
    """Lowers the calling thread's priority. Only Linux has one for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)


def use_one_thread_for_algebra() -> None:
    """OpenBLAS's threaded routines overflow a small stack, such as a web server's threads have."""
    threadpool_limits(1, "blas")


def release_connection() -> None:
    """Before a long wait. The next query takes another."""
    db.session.close()


def offer_other_work(run_one: Callable[[], bool]) -> None:
    """For a server that has more requests for this thread, to run while one waits for company."""
    _this_thread.run_one = run_one


def do_other_work() -> bool:
    return hasattr(_this_thread, "run_one") and bool(_this_thread.run_one())

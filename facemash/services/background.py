"""Keeps heavy work from taking the processor away from votes."""

import os
import sys
import threading
from contextlib import suppress


def give_way() -> None:
    """Lowers the calling thread's priority. Only Linux has one for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)

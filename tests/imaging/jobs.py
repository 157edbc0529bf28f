"""Decoders that misbehave, for a worker to run."""

import os
import signal
import time
from pathlib import Path

from facemash.imaging.workers.jobs import require


def own_id(data, limits):
    print("chatter from a codec", flush=True)
    return os.getpid()


def spin(data, limits):
    while True:
        pass


def sleep(data, limits):
    time.sleep(3600)


def crash(data, limits):
    os.kill(os.getpid(), signal.SIGTERM)


def keep_allocating(data, limits):
    held = []
    while True:
        held.append(b"x" * 2**24)


_kept = []


def keep(megabytes, limits):
    _kept.append(b"x" * megabytes * 2**20)
    time.sleep(0.1)
    return os.getpid()


def wait_for_file(data, limits):
    """Says what it needs, notes its process in `name`, and ends once `name.go` exists."""
    name, megabytes, seconds = data
    require(megabytes * 2**20, seconds)
    with Path(name).open("a") as file:
        file.write(f"{os.getpid()}\n")
    while not Path(f"{name}.go").exists():
        time.sleep(0.01)

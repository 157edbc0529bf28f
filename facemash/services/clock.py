"""The time and the chance that voting depends on. A test passes in its own, as settings."""

import random
import time

from flask import current_app

_RANDOM = random.Random()


def now() -> float:
    seconds: float = current_app.config.get("CLOCK", time.time)()
    return seconds


def chance() -> random.Random:
    source: random.Random = current_app.config.get("RANDOM", _RANDOM)
    return source

"""A set: its row, its settings, its kind, and what a process may remember about it."""

from facemash.services.sets.rows import (
    PictureSet,
    count_votes,
    current,
    editing,
    every_set,
    find,
    locked,
    no_such_set,
    outdated,
)

__all__ = [
    "PictureSet",
    "count_votes",
    "current",
    "editing",
    "every_set",
    "find",
    "locked",
    "no_such_set",
    "outdated",
]

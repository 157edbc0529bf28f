"""Applies edits to stored values, all or none, and never over someone else's unseen change.

A page carries a fingerprint of each value that it shows. A field that comes back with the same
one was not touched. A stored value with another one has been changed by someone else since.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from facemash.errors import Clash, FieldProblems, NotFound, Problem
from facemash.services.sets.values import Value


class Edit(NamedTuple):
    value: Any
    # The fingerprint of what the person saw. Without one, the value is written over any other.
    shown: str | None = None


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def declaration(declared: Mapping[str, Value], field: str) -> Value | None:
    """Where a form has many of one value, their fields are named like "title-<id>"."""
    return declared.get(field.partition("-")[0])


def applied(
    declared: Mapping[str, Value],
    stored: Mapping[str, Any],
    edits: Mapping[str, Edit],
    problems_of_whole: Callable[[dict[str, Any]], Iterable[Problem]] = lambda _: (),
) -> dict[str, Any]:
    """`stored` as edited. Raises all that is wrong, together."""
    values, problems = dict(stored), []
    for field, edit in edits.items():
        try:
            if field not in stored or (value := declaration(declared, field)) is None:
                raise NotFound("This has been deleted.")
            values[field] = value.clean(edit.value)
            theirs = value.to_text(stored[field])
            if edit.shown not in (None, fingerprint(theirs)) and values[field] != stored[field]:
                raise Clash(theirs)
        except Problem as problem:
            problem.field = field
            problems.append(problem)
    if problems := [*problems, *problems_of_whole(values)]:
        raise FieldProblems(problems)
    return values

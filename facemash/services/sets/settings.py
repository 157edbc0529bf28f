"""A set's settings: their defaults, the presets, and what values are allowed."""

import re
from collections.abc import Mapping
from typing import Any

from facemash.errors import Invalid, translatable
from facemash.rating.rules import STANDARD, check_elo
from facemash.text import line

SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
LARGEST_COUNT = 1_000_000
_YEAR_3000 = 32_503_680_000
CLOSING_TIME_RULE = "The closing time must be between the years 1970 and 3000."

DEFAULTS: dict[str, Any] = {
    "question": translatable("Which is better?"),
    "preset": "plain",
    "mode": "classic",
    "top_k": 10,
    "status": "open",
    "closes_at": None,
    "results": "public",
    "visibility": "listed",
    "votes_per_voter": None,
    "invite_only": False,
    "arena": False,
    "even_exposure": False,
    "culling": False,
    "full_resolution": False,
    "elo": STANDARD,
}

PRESETS: dict[str, dict[str, Any]] = {
    "plain": {},
    "contest": {"mode": "smart", "results": "hidden", "votes_per_voter": 20, "even_exposure": True},
    "cull": {
        "mode": "top",
        "top_k": 20,
        "visibility": "private",
        "culling": True,
        "full_resolution": True,
    },
    "arena": {"mode": "smart", "arena": True},
}

CHOICES = {
    "preset": tuple(PRESETS),
    "mode": ("classic", "smart", "top"),
    "status": ("open", "closed"),
    "results": ("public", "hidden"),
    "visibility": ("listed", "unlisted", "private"),
}


def check_slug(slug: str) -> None:
    if not SLUG.fullmatch(slug):
        raise Invalid(
            "A set's address (its slug) has 1 to 64 lower-case letters, digits, hyphens and "
            "underscores, and starts with a letter or a digit.",
            field="slug",
        )


def merged(current: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`current` with `changes` applied, checked as a whole."""
    settings = {**current, **changes, "elo": {**current["elo"], **changes.get("elo", {})}}
    settings["title"] = line(settings["title"], "The title", 200, field="title")
    settings["question"] = line(settings["question"], "The question", 200, field="question")
    for name, allowed in CHOICES.items():
        if settings[name] not in allowed:
            raise Invalid(f"{name} must be one of: {', '.join(allowed)}.", field=name)
    _check_count("top_k", "The number of best pictures (top_k)", settings["top_k"])
    if settings["votes_per_voter"] is not None:
        _check_count("votes_per_voter", "Votes per voter", settings["votes_per_voter"])
    if settings["closes_at"] is not None and not 1 <= settings["closes_at"] < _YEAR_3000:
        raise Invalid(CLOSING_TIME_RULE, field="closes_at")
    check_elo(settings["elo"])
    return settings


def as_fields(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as a form shows them: the Elo rule in parts, the closing time to the minute."""
    fields = {**settings, **settings["elo"]}
    del fields["elo"]
    return fields | {"closes_at": settings["closes_at"] and settings["closes_at"] // 60 * 60}


def from_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Some of a form's fields, as changes for `merged`."""
    elo = {name: fields[name] for name in DEFAULTS["elo"] if name in fields}
    return {name: fields[name] for name in fields if name not in elo} | {"elo": elo}


def _check_count(field: str, what: str, count: int) -> None:
    if not 1 <= count <= LARGEST_COUNT:
        raise Invalid(f"{what} must be between 1 and {LARGEST_COUNT:,}.", field=field)

"""A set's settings: their defaults, the presets, and what values are allowed."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

from facemash.errors import Invalid, translatable
from facemash.rating.elo import STANDARD_TIERS, Rule
from facemash.services.text import line

SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
LARGEST_RATING = 100_000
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
    "elo": {"start": 1500, "floor": 300, "k": None},
}

PRESETS: dict[str, dict[str, Any]] = {
    "plain": {},
    "contest": {"mode": "smart", "results": "hidden", "votes_per_voter": 20},
    "cull": {"mode": "top", "top_k": 20, "visibility": "private"},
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


def check_elo(elo: Mapping[str, Any]) -> None:
    _check_rating("start", "The start rating", elo["start"])
    _check_rating("floor", "The floor", elo["floor"])
    if elo["floor"] > elo["start"]:
        raise Invalid(
            f"The floor ({elo['floor']:g}) cannot be above the start rating.", field="floor"
        )
    if isinstance(elo["k"], list):
        if not 1 <= len(elo["k"]) <= 20:
            raise Invalid("K can have 1 to 20 tiers.", field="k")
        for tier in elo["k"]:
            _check_rating("k", "A tier's rating", tier["from"])
            check_k(tier["k"])
        if any(low["from"] >= high["from"] for low, high in itertools.pairwise(elo["k"])):
            raise Invalid("K's tiers must be in order of rising rating.", field="k")
    elif elo["k"] is not None:
        check_k(elo["k"])


def check_k(k: float) -> None:
    if not 0 < k <= 1000:
        raise Invalid(translatable("K must be above 0 and at most 1,000."), field="k")


def rule_of(elo: Mapping[str, Any]) -> Rule:
    k = elo["k"]
    if isinstance(k, list):
        k = tuple((float(tier["from"]), float(tier["k"])) for tier in k)
    return Rule(float(elo["start"]), float(elo["floor"]), STANDARD_TIERS if k is None else k)


def _check_count(field: str, what: str, count: int) -> None:
    if not 1 <= count <= LARGEST_COUNT:
        raise Invalid(f"{what} must be between 1 and {LARGEST_COUNT:,}.", field=field)


def _check_rating(field: str, what: str, rating: float) -> None:
    if not abs(rating) <= LARGEST_RATING:
        limits = f"{-LARGEST_RATING:,} and {LARGEST_RATING:,}"
        raise Invalid(f"{what} must be between {limits}.", field=field)

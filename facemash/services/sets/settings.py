"""A set's settings: their defaults, the presets, and what values are allowed."""

import re
from collections.abc import Mapping
from typing import Any

from facemash.errors import Invalid, translatable
from facemash.rating.rules import STANDARD, check_elo
from facemash.text import line, storable

SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
LARGEST_COUNT = 1_000_000
_YEAR_3000 = 32_503_680_000
CLOSING_TIME_RULE = "The closing time must be between the years 1970 and 3000."
ACTIONS = ("tie", "skip", "undo")
EARLY_STAGES = ("draft", "entries")
TIMES = ("opens_at", "closes_at")
LONGEST_WORDS = 10_000
MOST_ENTRIES = 100
MOST_ORIGINS = 20
_ORIGIN = re.compile(r"https?://([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?", re.ASCII)
_PARAMETER = re.compile(r"[\w.-]{1,64}", re.ASCII)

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
    "captions": False,
    "assist": False,
    "intro": "",
    "outro": "",
    "opens_at": None,
    "entries_per_voter": 0,
    "next_set": None,
    "voter_parameter": None,
    "completion": None,
    "display": "fit",
    "allow": [*ACTIONS],
    "embed_origins": [],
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
        "assist": True,
    },
    "arena": {"mode": "smart", "arena": True},
    "study": {
        "mode": "smart",
        "results": "hidden",
        "visibility": "unlisted",
        "votes_per_voter": 40,
        "even_exposure": True,
        "allow": ["tie"],
        "voter_parameter": "PROLIFIC_PID",
        "display": "exact",
    },
}

CHOICES = {
    "preset": tuple(PRESETS),
    "mode": ("classic", "smart", "top"),
    "status": ("open", "closed", *EARLY_STAGES),
    "display": ("fit", "exact"),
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
    if settings["opens_at"] is not None and not 1 <= settings["opens_at"] < _YEAR_3000:
        raise Invalid(CLOSING_TIME_RULE.replace("closing", "opening"), field="opens_at")
    if not 0 <= settings["entries_per_voter"] <= MOST_ENTRIES:
        message = f"Entries per voter must be between 0 and {MOST_ENTRIES}."
        raise Invalid(message, field="entries_per_voter")
    if not set(settings["allow"]) <= set(ACTIONS):
        raise Invalid(f"allow can hold only: {', '.join(ACTIONS)}.", field="allow")
    check_elo(settings["elo"])
    return settings | _cleaned(settings)


def _cleaned(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are typed, each in its one spelling."""
    if len(settings["embed_origins"]) > MOST_ORIGINS:
        raise Invalid(f"At most {MOST_ORIGINS} sites can embed a set.", field="embed_origins")
    typed = {
        name: line(settings[name] or "", what, 500, required=False, field=name) or None
        for name, what in (
            ("next_set", "The next set"),
            ("voter_parameter", "The link's parameter"),
            ("completion", "The completion code or address"),
        )
    }
    if typed["next_set"] and not SLUG.fullmatch(typed["next_set"]):
        raise Invalid("The next set must be given by its address (its slug).", field="next_set")
    if (name := typed["voter_parameter"]) and (name == "lang" or not _PARAMETER.fullmatch(name)):
        message = "The link's parameter is a name such as PROLIFIC_PID, and cannot be lang."
        raise Invalid(message, field="voter_parameter")
    return typed | {
        "intro": _words(settings["intro"], "intro"),
        "outro": _words(settings["outro"], "outro"),
        "allow": [action for action in ACTIONS if action in settings["allow"]],
        "embed_origins": [*dict.fromkeys(map(_origin, settings["embed_origins"]))],
    }


def _words(typed: str, field: str) -> str:
    if len(words := storable(typed)) > LONGEST_WORDS:
        raise Invalid(f"The {field} can have at most {LONGEST_WORDS:,} characters.", field=field)
    return words


def _origin(typed: str) -> str:
    """As a browser sends it."""
    origin = storable(typed).lower().rstrip("/")
    if len(origin) > 300 or not _ORIGIN.fullmatch(origin):
        message = f"“{origin[:100]}” is not a site's origin, such as https://club.example."
        raise Invalid(message, field="embed_origins")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def as_fields(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as a form shows them: the Elo rule in parts, the times to the minute."""
    fields = {**settings, **settings["elo"]}
    del fields["elo"]
    return fields | {name: settings[name] and settings[name] // 60 * 60 for name in TIMES}


def from_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Some of a form's fields, as changes for `merged`."""
    elo = {name: fields[name] for name in DEFAULTS["elo"] if name in fields}
    return {name: fields[name] for name in fields if name not in elo} | {"elo": elo}


def _check_count(field: str, what: str, count: int) -> None:
    if not 1 <= count <= LARGEST_COUNT:
        raise Invalid(f"{what} must be between 1 and {LARGEST_COUNT:,}.", field=field)

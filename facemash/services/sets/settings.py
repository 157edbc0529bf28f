"""A set's settings, each declared once: its default, its check, its form field and its API field.

A set that was stored before a setting existed has that setting's default.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from facemash.errors import translatable
from facemash.rating.rules import LARGEST_RATING, STANDARD
from facemash.services.sets.values import (
    Choice,
    Flag,
    KFactor,
    Line,
    Markdown,
    Moment,
    Number,
    Origins,
    Pairs,
    Subset,
    declared_in,
)

SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
SLUG_RULE = (
    "A set's address (its slug) has 1 to 64 lower-case letters, digits, hyphens and "
    "underscores, and starts with a letter or a digit."
)
EARLY_STAGES = ("draft", "entries")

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
    "sort": {"mode": "personal", "captions": True},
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
        "favourites": False,
    },
}

MODES = {
    "classic": "Just for fun|Random pairs, ordered by Elo.",
    "smart": "Rank everything|The most telling pairs, ordered by score.",
    "top": "Find the best few|Pairs that decide who makes the cut.",
    "personal": "Each ranks them all|Everyone finishes their own order. Together they make one.",
}
_STAGES = {"draft": "Draft", "entries": "Taking entries", "open": "Open", "closed": "Closed"}
_RESULTS = {"public": "Shown to visitors", "hidden": "Hidden from visitors"}
_AUDIENCES = {
    "listed": "Everyone: listed on the front page",
    "unlisted": "Anyone with the link: unlisted",
    "private": "Maintainers only",
}
_DISPLAYS = {"fit": "Fitted to the screen", "exact": "Exactly: every pixel, unscaled"}
_ACTIONS = {"tie": "Tie", "skip": "Skip", "undo": "Undo"}
_RATINGS = (-LARGEST_RATING, LARGEST_RATING, float)


@dataclass(frozen=True, kw_only=True)
class Settings:
    title: Annotated[str, Line("Title")] = ""
    question: Annotated[str, Line("Question")] = translatable("Which is better?")
    preset: Annotated[str, Choice("Preset", dict.fromkeys(PRESETS, ""))] = "plain"
    mode: Annotated[str, Choice("Purpose", MODES)] = "classic"
    top_k: Annotated[
        int,
        Number("How many are the best few?", 1, 10**6, help="The ranking shows how sure they are."),
    ] = 10
    status: Annotated[str, Choice("Stage", _STAGES)] = "open"
    opens_at: Annotated[float | None, Moment("Voting opens at", "opening_utc_offset")] = None
    closes_at: Annotated[float | None, Moment("Closes at", "utc_offset")] = None
    results: Annotated[str, Choice("Results", _RESULTS)] = "public"
    visibility: Annotated[str, Choice("Who finds it", _AUDIENCES)] = "listed"
    votes_per_voter: Annotated[
        int | None,
        Number("Votes per voter", 1, 10**6, optional=True, help="Optional. It limits skips too."),
    ] = None
    entries_per_voter: Annotated[
        int,
        Number("Entries per voter", 0, 100, optional=True, if_empty=0, help="0 takes no entries."),
    ] = 0
    invite_only: Annotated[bool, Flag("Only people with an invitation can vote")] = False
    arena: Annotated[bool, Flag("An arena", only_while_empty=True)] = False
    texts: Annotated[bool, Flag("A set of texts", only_while_empty=True)] = False
    even_exposure: Annotated[bool, Flag("Show each one about equally often")] = False
    culling: Annotated[
        bool, Flag("Culling: show the meter while voting, and let maintainers throw out")
    ] = False
    full_resolution: Annotated[bool, Flag("Let visitors zoom to full resolution")] = False
    captions: Annotated[bool, Flag("Show titles and credits while voting")] = False
    favourites: Annotated[bool, Flag("Show voters their favourites, and let them share those")] = (
        True
    )
    assist: Annotated[bool, Flag("Let what the pictures look like inform the score; never Elo")] = (
        False
    )
    intro: Annotated[
        str, Markdown("Before the first pair", help="Rules or consent, in Markdown without HTML.")
    ] = ""
    outro: Annotated[str, Markdown("After the last pair")] = ""
    next_set: Annotated[
        str | None,
        Line("Then go on to", 64, SLUG.pattern, SLUG_RULE, optional=True),
    ] = None
    voter_parameter: Annotated[
        str | None,
        Line(
            "The link's parameter",
            pattern=r"(?!(lang|pass)$)[\w.-]{1,64}",
            rule="This is a name such as PROLIFIC_PID, and cannot be lang or pass.",
            optional=True,
            help="Its value names the participant, as with PROLIFIC_PID.",
        ),
    ] = None
    completion: Annotated[
        str | None,
        Line(
            "Completion code or address",
            500,
            optional=True,
            help="Only for those who finish. {id} in it becomes the participant's id.",
        ),
    ] = None
    consent: Annotated[
        bool, Flag("Participants must agree to the words before the first pair", group="study")
    ] = False
    declined: Annotated[
        str | None, Line("Code or address for those who decline", 500, optional=True, group="study")
    ] = None
    practice: Annotated[
        int, Number("Practice pairs", 0, 100, group="study", help="Logged, and never counted.")
    ] = 0
    checks: Annotated[
        Sequence[Sequence[str]],
        Pairs(
            "Pairs with a known answer",
            group="study",
            help="One to a line, by title: sharp > blurred. Every participant gets each of them.",
        ),
    ] = ()
    min_ms: Annotated[
        int, Number("Shortest viewing time", 0, 60_000, group="study", help="In milliseconds.")
    ] = 0
    display: Annotated[
        str, Choice("Show pictures", _DISPLAYS, only_while_empty=True, help="Choose this first.")
    ] = "fit"
    allow: Annotated[Sequence[str], Subset("Voters can", _ACTIONS)] = tuple(_ACTIONS)
    embed_origins: Annotated[
        Sequence[str],
        Origins(
            "Sites that may embed this set",
            help="One to a line, like https://club.example or https://*.club.example.",
        ),
    ] = ()
    start: Annotated[float, Number("Start", *_RATINGS, group="elo")] = STANDARD["start"]
    floor: Annotated[float, Number("Floor", *_RATINGS, group="elo")] = STANDARD["floor"]
    k: Annotated[
        Any,
        KFactor(
            "K",
            group="elo",
            help="Empty for the standard tiers; a number; or your own tiers as rating:K, "
            "such as 0:40, 1800:20.",
        ),
    ] = None


DECLARED = declared_in(Settings)
DEFAULTS = asdict(Settings())
GROUPS = {value.group for value in DECLARED.values()} - {""}


def flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    """From the API's shape, in which a group's settings are an object of their own."""
    grouped = {name: value for group in GROUPS for name, value in settings.get(group, {}).items()}
    return {name: settings[name] for name in settings if name not in GROUPS} | grouped


def nested(by_setting: Mapping[str, Any]) -> dict[str, Any]:
    """In the API's shape."""
    shaped: dict[str, Any] = {}
    for name, value in by_setting.items():
        group = DECLARED[name].group
        (shaped.setdefault(group, {}) if group else shaped)[name] = value
    return shaped

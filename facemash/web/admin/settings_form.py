"""A set's settings form, which saves only the fields that this person changed."""

from datetime import UTC, datetime, timedelta
from typing import Any

from flask import request
from wtforms import (
    BooleanField,
    DateTimeLocalField,
    Field,
    FloatField,
    HiddenField,
    IntegerField,
    RadioField,
    SelectChoice,
    SelectField,
    SelectMultipleField,
    StringField,
    TextAreaField,
    ValidationError,
)
from wtforms.validators import Optional
from wtforms.widgets import CheckboxInput

from facemash.errors import Clash
from facemash.services import sets
from facemash.services.items import listing
from facemash.services.sets import PictureSet
from facemash.services.sets.edits import Edit, fingerprint
from facemash.services.sets.settings import ACTIONS, CLOSING_TIME_RULE, TIMES, as_fields
from facemash.text import storable
from facemash.web.admin.forms import REQUIRED, Form, clash_message

_TO_THE_MINUTE = "%Y-%m-%dT%H:%M"
_OFFSETS = {"closes_at": "utc_offset", "opens_at": "opening_utc_offset"}
_TIME_RULES = {
    "closes_at": CLOSING_TIME_RULE,
    "opens_at": CLOSING_TIME_RULE.replace("closing", "opening"),
}
_NULL_IF_EMPTY = ("next_set", "voter_parameter", "completion")

# A script that posts this form knows only these. Its silence must not clear the others.
_FIRST_FIELDS = {"title", "question", "mode", "top_k", "visibility", "results", "status"}
_FIRST_FIELDS |= {"closes_at", "votes_per_voter", "invite_only", "start", "floor", "k"}


class SettingsForm(Form):
    title = StringField("Title", REQUIRED)
    question = StringField("Question", REQUIRED)
    mode = RadioField(
        "Purpose",
        choices=[
            SelectChoice("classic", "Just for fun|Random pairs, ordered by Elo."),
            SelectChoice("smart", "Rank everything|The most telling pairs, ordered by score."),
            SelectChoice("top", "Find the best few|Pairs that decide who makes the cut."),
        ],
    )
    top_k = IntegerField(
        "How many are the best few?", REQUIRED, description="The ranking shows how sure they are."
    )
    visibility = SelectField(
        "Who finds it",
        choices=[
            SelectChoice("listed", "Everyone: listed on the front page"),
            SelectChoice("unlisted", "Anyone with the link: unlisted"),
            SelectChoice("private", "Maintainers only"),
        ],
    )
    results = SelectField(
        "Results",
        choices=[
            SelectChoice("public", "Shown to visitors"),
            SelectChoice("hidden", "Hidden from visitors"),
        ],
    )
    status = SelectField(
        "Stage",
        choices=[
            SelectChoice("draft", "Draft"),
            SelectChoice("entries", "Taking entries"),
            SelectChoice("open", "Open"),
            SelectChoice("closed", "Closed"),
        ],
    )
    opens_at = DateTimeLocalField(
        "Voting opens at",
        [Optional()],
        format=_TO_THE_MINUTE,
        invalid_value_message=_TIME_RULES["opens_at"],
    )
    closes_at = DateTimeLocalField(
        "Closes at", [Optional()], format=_TO_THE_MINUTE, invalid_value_message=CLOSING_TIME_RULE
    )
    # Minutes from each typed time to UTC; local-time.js fills them in.
    utc_offset = HiddenField(default="0")
    opening_utc_offset = HiddenField(default="0")
    entries_per_voter = IntegerField(
        "Entries per voter", [Optional()], description="Pictures that each may send in. 0 for none."
    )
    intro = TextAreaField("Before the first pair", description="Rules, instructions or consent.")
    outro = TextAreaField("After the last pair")
    next_set = SelectField(
        "Then go on to", validate_choice=False, description="Another category or question."
    )
    allow = SelectMultipleField(
        "Voters can",
        choices=[SelectChoice(action, action.capitalize()) for action in ACTIONS],
        option_widget=CheckboxInput(),
    )
    voter_parameter = StringField(
        "The link's parameter",
        description="Its value names the participant, as with PROLIFIC_PID.",
    )
    completion = StringField(
        "Completion code or address", description="Shown only after a participant's last vote."
    )
    display = SelectField(
        "Show pictures",
        choices=[
            SelectChoice("fit", "Fitted to the screen"),
            SelectChoice("exact", "Exactly: every pixel, unscaled"),
        ],
        description="Choose before you add pictures.",
    )
    embed_origins = TextAreaField(
        "Sites that may embed this set", description="One to a line, such as https://club.example."
    )
    captions = BooleanField("Show titles while voting")
    assist = BooleanField("Let what the pictures look like inform the score; never Elo")
    votes_per_voter = IntegerField(
        "Votes per voter",
        [Optional()],
        description="Empty for no limit. A limit also limits skips.",
    )
    invite_only = BooleanField("Only people with an invitation can vote")
    even_exposure = BooleanField("Show every picture about equally often")
    culling = BooleanField("Culling: show the meter while voting, and let maintainers throw out")
    full_resolution = BooleanField("Let visitors zoom to full resolution")
    start = FloatField("Start", REQUIRED)
    floor = FloatField("Floor", REQUIRED)
    k = StringField(
        "K",
        description="Empty for the standard tiers; a number; or your own tiers as "
        "rating:K, such as 0:40, 1800:20.",
    )

    def __init__(self, picture_set: PictureSet) -> None:
        stored = as_fields(picture_set.settings)
        super().__init__(data={name: _displayed(name, stored[name]) for name in stored})
        self._stored = {name: stored[name] for name in stored if name in self}
        self.left_out = _not_applying(picture_set)
        self.next_set.choices = _next_sets(picture_set)
        # The fingerprints of the values that this person started from. A script sends none.
        self.shown = {name: request.form.get(f"shown-{name}") for name in self._stored}

    def validate_k(self, _: Field) -> None:
        self._typed("k")

    def validate_closes_at(self, _: Field) -> None:
        self._typed("closes_at")

    def validate_opens_at(self, _: Field) -> None:
        self._typed("opens_at")

    def edits(self) -> dict[str, Edit]:
        """Call once the form is valid."""
        every = {name: Edit(self._typed(name), shown) for name, shown in self.shown.items()}
        sent = {name: edit for name, edit in every.items() if edit.shown or name in _FIRST_FIELDS}
        return {name: edit for name, edit in sent.items() if edit.is_change}

    def mark_clash(self, clash: Clash) -> None:
        name = str(clash.field)
        self[name].errors.append(clash_message(self._in_words(name, clash.stored)))
        # They have now seen it, so saving again replaces it.
        self.shown[name] = fingerprint(clash.stored)

    def catch_up(self) -> None:
        """Shows the stored value in each field that this person has left alone."""
        for name, stored in self._stored.items():
            if not self.is_submitted() or self._is_untouched(name):
                self[name].process(None, _displayed(name, stored))
                self[name].raw_data = None
                self.shown[name] = fingerprint(stored)
                if name in TIMES:
                    self[_OFFSETS[name]].data = "0"

    def _is_untouched(self, name: str) -> bool:
        if self[name].process_errors:
            return False
        if not self.shown[name] and name not in _FIRST_FIELDS:
            return True
        try:
            return not Edit(self._typed(name), self.shown[name]).is_change
        except ValidationError:
            return False

    def _typed(self, name: str) -> Any:
        typed = self[name].data
        if name == "k":
            return _read_k(typed or "")
        if name in _NULL_IF_EMPTY:
            return typed or None
        if name in ("intro", "outro"):
            return storable(typed or "")
        if name == "embed_origins":
            return (typed or "").replace(",", " ").split()
        if name == "entries_per_voter":
            return typed or 0
        if name in TIMES and typed is not None:
            try:
                offset = timedelta(minutes=int(self[_OFFSETS[name]].data or 0))
                return (typed.replace(tzinfo=UTC) + offset).timestamp()
            except (ValueError, OverflowError):
                raise ValidationError(_TIME_RULES[name]) from None
        return typed

    def _in_words(self, name: str, stored: Any) -> str:
        shown = _displayed(name, stored)
        if isinstance(shown, datetime):
            return f"{shown:%Y-%m-%d %H:%M} UTC"
        for choice in getattr(self[name], "choices", ()):
            if choice.value == stored:
                return str(choice.label.partition("|")[0])
        if isinstance(shown, list):
            return ", ".join(shown)
        return "" if shown is None else str(shown)[:300]


def _not_applying(picture_set: PictureSet) -> set[str]:
    """The fields that the page leaves out. admin.css hides those that depend on another field."""
    is_gallery = picture_set.kind.ranks_pictures
    applies = {
        "captions": is_gallery,
        "entries_per_voter": is_gallery,
        "assist": not picture_set.only_votes_count,
        "display": listing.is_empty(picture_set),
        "next_set": picture_set.next_set or len(sets.every_set()) > 1,
    }
    return {name for name in applies if not applies[name]}


def _next_sets(picture_set: PictureSet) -> list[SelectChoice]:
    titles = {other.slug: other.title for other in sets.every_set() if other.id != picture_set.id}
    if picture_set.next_set:
        titles.setdefault(picture_set.next_set, picture_set.next_set)
    return [SelectChoice(slug, title) for slug, title in {"": "Nothing", **titles}.items()]


def _displayed(name: str, stored: Any) -> Any:
    if name == "k":
        return _write_k(stored)
    if name == "embed_origins":
        return "\n".join(stored)
    if name == "next_set":
        return stored or ""
    if name in TIMES and stored is not None:
        return datetime.fromtimestamp(stored, UTC)
    return _plain(stored) if isinstance(stored, float) else stored


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number


def _write_k(k: Any) -> str:
    if isinstance(k, list):
        return ", ".join(f"{_plain(tier['from'])}:{_plain(tier['k'])}" for tier in k)
    return "" if k is None else str(_plain(k))


def _read_k(typed: str) -> Any:
    try:
        if ":" not in typed:
            return float(typed) if typed.strip() else None
        tiers = (tier.split(":") for tier in typed.split(",") if tier.strip())
        return [{"from": float(rating), "k": float(k)} for rating, k in tiers]
    except ValueError:
        raise ValidationError(
            "K must be empty, a number, or tiers such as 0:40, 1800:20."
        ) from None

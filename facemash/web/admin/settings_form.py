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
    StringField,
    ValidationError,
)
from wtforms.validators import Optional

from facemash.errors import Clash
from facemash.services.sets import PictureSet
from facemash.services.sets.edits import Edit, fingerprint
from facemash.services.sets.settings import CLOSING_TIME_RULE, as_fields
from facemash.web.admin.forms import REQUIRED, Form, clash_message

_TO_THE_MINUTE = "%Y-%m-%dT%H:%M"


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
        "Voting", choices=[SelectChoice("open", "Open"), SelectChoice("closed", "Closed")]
    )
    closes_at = DateTimeLocalField(
        "Closes at", [Optional()], format=_TO_THE_MINUTE, invalid_value_message=CLOSING_TIME_RULE
    )
    # Minutes from the typed time to UTC; local-time.js fills it in.
    utc_offset = HiddenField(default="0")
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
        # The fingerprints of the values that this person started from. A script sends none.
        self.shown = {name: request.form.get(f"shown-{name}") for name in self._stored}

    def validate_k(self, _: Field) -> None:
        self._typed("k")

    def validate_closes_at(self, _: Field) -> None:
        self._typed("closes_at")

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
                if name == "closes_at":
                    self.utc_offset.data = "0"

    def _is_untouched(self, name: str) -> bool:
        if self[name].process_errors:
            return False
        try:
            return not Edit(self._typed(name), self.shown[name]).is_change
        except ValidationError:
            return False

    def _typed(self, name: str) -> Any:
        typed = self[name].data
        if name == "k":
            return _read_k(typed or "")
        if name == "closes_at" and typed is not None:
            try:
                offset = timedelta(minutes=int(self.utc_offset.data or 0))
                return (typed.replace(tzinfo=UTC) + offset).timestamp()
            except (ValueError, OverflowError):
                raise ValidationError(CLOSING_TIME_RULE) from None
        return typed

    def _in_words(self, name: str, stored: Any) -> str:
        shown = _displayed(name, stored)
        if isinstance(shown, datetime):
            return f"{shown:%Y-%m-%d %H:%M} UTC"
        for choice in getattr(self[name], "choices", ()):
            if choice.value == stored:
                return str(choice.label.partition("|")[0])
        return "" if shown is None else str(shown)


def _displayed(name: str, stored: Any) -> Any:
    if name == "k":
        return _write_k(stored)
    if name == "closes_at" and stored is not None:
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

"""The maintainers' forms. They read what was typed; the services judge it."""

from datetime import UTC, datetime, timedelta
from typing import Any

from flask_wtf import FlaskForm
from wtforms import (
    BooleanField,
    DateTimeLocalField,
    FloatField,
    HiddenField,
    IntegerField,
    PasswordField,
    RadioField,
    SelectChoice,
    SelectField,
    StringField,
)
from wtforms.validators import EqualTo, InputRequired, Length, Optional

from facemash.errors import Invalid
from facemash.services.accounts import SHORTEST_PASSWORD
from facemash.services.sets import PictureSet

_REQUIRED = [InputRequired()]


def _new_password(label: str) -> PasswordField:
    return PasswordField(
        label,
        [InputRequired(), Length(min=SHORTEST_PASSWORD)],
        description=f"At least {SHORTEST_PASSWORD} characters.",
        render_kw={"autocomplete": "new-password"},
    )


class SignInForm(FlaskForm):
    name = StringField("Name", _REQUIRED, render_kw={"autocomplete": "username"})
    password = PasswordField("Password", _REQUIRED, render_kw={"autocomplete": "current-password"})


class MaintainerForm(FlaskForm):
    name = StringField("Name", _REQUIRED, render_kw={"autocomplete": "username"})
    password = _new_password("Password")


class PasswordForm(FlaskForm):
    current = PasswordField(
        "Current password", _REQUIRED, render_kw={"autocomplete": "current-password"}
    )
    new = _new_password("New password")
    again = PasswordField(
        "New password again",
        [EqualTo("new", "The two new passwords differ.")],
        render_kw={"autocomplete": "new-password"},
    )


class NewSetForm(FlaskForm):
    title = StringField("Title", _REQUIRED)
    slug = StringField(
        "Address", description="Optional. The end of the set's link; it cannot be changed later."
    )
    preset = RadioField(
        "What is it for?",
        default="plain",
        choices=[
            SelectChoice(
                "plain", "Open voting|On the front page. Anyone votes, and sees the ranking."
            ),
            SelectChoice(
                "contest", "A contest night|A quota for each phone, hidden results, and a reveal."
            ),
            SelectChoice(
                "cull", "Culling a shoot|Only you vote. Zoom, throw out, and keep the best."
            ),
            SelectChoice(
                "arena", "Comparing image models|Blind pairs on one prompt; the models are ranked."
            ),
        ],
    )


class SettingsForm(FlaskForm):
    title = StringField("Title", _REQUIRED)
    question = StringField("Question", _REQUIRED)
    mode = RadioField(
        "Purpose",
        choices=[
            SelectChoice("classic", "Just for fun|Random pairs, ordered by Elo."),
            SelectChoice("smart", "Rank everything|The most telling pairs, ordered by score."),
            SelectChoice("top", "Find the best few|Pairs that decide who makes the cut."),
        ],
    )
    top_k = IntegerField(
        "How many are the best few?", _REQUIRED, description="The ranking shows how sure they are."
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
    closes_at = DateTimeLocalField("Closes at", [Optional()], format="%Y-%m-%dT%H:%M")
    # Minutes from the typed time to UTC; local-time.js fills it in.
    utc_offset = HiddenField(default="0")
    votes_per_voter = IntegerField(
        "Votes per voter",
        [Optional()],
        description="Empty for no limit. A limit also limits skips.",
    )
    invite_only = BooleanField("Only people with an invitation can vote")
    start = FloatField("Start", _REQUIRED)
    floor = FloatField("Floor", _REQUIRED)
    k = StringField(
        "K",
        description="Empty for the standard tiers; a number; or your own tiers as "
        "rating:K, such as 0:40, 1800:20.",
    )

    @classmethod
    def of(cls, pictures: PictureSet) -> "SettingsForm":
        settings = pictures.settings
        elo = settings.pop("elo")
        closing = pictures.closes_at and datetime.fromtimestamp(pictures.closes_at, UTC)
        numbers = {name: _plain(elo[name]) for name in ("start", "floor")}
        return cls(data={**settings, **numbers, "k": _write_k(elo["k"]), "closes_at": closing})

    def changes(self) -> dict[str, Any]:
        direct = "title question mode top_k visibility results status votes_per_voter invite_only"
        elo = {"start": self.start.data, "floor": self.floor.data, "k": _read_k(self.k.data or "")}
        closing = self._closing_time()
        return {name: self[name].data for name in direct.split()} | {
            "elo": elo,
            "closes_at": closing,
        }

    def _closing_time(self) -> float | None:
        typed: datetime | None = self.closes_at.data
        try:
            offset = timedelta(minutes=int(self.utc_offset.data or 0))
            return None if typed is None else (typed.replace(tzinfo=UTC) + offset).timestamp()
        except (ValueError, OverflowError):
            raise Invalid("The closing time is not a valid time.") from None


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
        raise Invalid("K must be empty, a number, or tiers such as 0:40, 1800:20.") from None

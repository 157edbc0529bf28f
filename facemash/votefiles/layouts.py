"""Recognising from a header which column holds what."""

import re
from dataclasses import asdict, dataclass

from facemash.votefiles.errors import VoteFileError, quote
from facemash.votefiles.tables.table import heading_key, tidy


@dataclass(frozen=True)
class Columns:
    """The headings of a file's columns, where they are not recognised unaided."""

    left: str | None = None
    right: str | None = None
    winner: str | None = None
    loser: str | None = None
    voter: str | None = None
    time: str | None = None
    prompt: str | None = None


# A role, such as "left" or "voter", and the position of its column.
Layout = dict[str, int]

# Headings are written as `heading_key` gives them, the most trusted first.
_SIDES = [("left", "right"), ("a", "b"), ("first", "second")] + [
    (stem + left, stem + right)
    for stem in ("model", "condition", "item", "image", "picture", "option", "player")
    for left, right in (("a", "b"), ("1", "2"), ("left", "right"))
]
_OUTCOMES = ("winner", "choice", "result", "outcome")
_WINNERS_AND_LOSERS = (("winner", "loser"), ("winnertext", "losertext"))
_VOTERS = ("voter", "worker", "judge", "observer", "rater", "annotator", "user")
_DETAILS = {
    "voter": (*_VOTERS, *(voter + "id" for voter in _VOTERS), "sessionid"),
    "time": ("time", "timestamp", "tstamp", "createdat", "datetime", "date"),
    "prompt": ("prompt", "scene", "questionid"),
    "valid": ("valid",),
    "tie": ("tie", "draw", "istie", "isdraw"),
}
_FACEMASH_IDS = {"left_id": "leftid", "right_id": "rightid"}
_ALL_OUR_IDEAS_IDS = {"winner_id": "winnerid", "right_choice_id": "rightchoiceid"}

_SIDE_WON = re.compile(
    r"(?:is)?(left|a|first|right|b|second)(?:won|wins?|selected|chosen|preferred)"
)


def side_asked_about(heading: str) -> str | None:
    """For a yes-or-no column such as "is_A_selected", the side that yes stands for."""
    if found := _SIDE_WON.fullmatch(heading_key(heading)):
        return "left" if found[1] in ("left", "a", "first") else "right"
    return None


def is_vote_header(header: list[str], columns: Columns) -> bool:
    return _match(header, columns) is not None


def layout_of(header: list[str], columns: Columns) -> Layout:
    layout = _match(header, columns) or {}
    for role, heading in asdict(columns).items():
        if heading and _position(header, heading) is None:
            raise VoteFileError(f"There is no column {quote(heading)}. Check the {role} option.")
    keys = [heading_key(heading) for heading in header]
    for role, position in layout.items():
        named = getattr(columns, role, None)
        rivals = (
            [tidy(h) for h in header].count(tidy(named)) if named else keys.count(keys[position])
        )
        if rivals > 1:
            raise VoteFileError(
                f"More than one column is called {quote(header[position])}. Rename or remove one."
            )
    essential = [layout[role] for role in ("left", "right", "winner", "loser") if role in layout]
    if len(set(essential)) < len(essential):
        raise VoteFileError("One column is named for two purposes. Check the column options.")
    return layout


def _match(header: list[str], columns: Columns) -> Layout | None:
    positions = {heading_key(heading): position for position, heading in enumerate(header)}

    def find(named: str | None, *usual: str) -> int | None:
        if named:
            return _position(header, named)
        return next((positions[key] for key in usual if key in positions), None)

    def complete(**roles: int | None) -> Layout:
        found = {role: position for role, position in roles.items() if position is not None}
        return found if len(found) == len(roles) else {}

    def with_sides() -> Layout:
        if columns.loser and not (columns.left or columns.right):
            return {}
        outcome = find(columns.winner, *_OUTCOMES, *filter(_SIDE_WON.fullmatch, positions))
        for left, right in _SIDES:
            if found := complete(
                left=find(columns.left, left), right=find(columns.right, right), winner=outcome
            ):
                ids = complete(**{r: find(None, k) for r, k in _FACEMASH_IDS.items()})
                opposite = _opposite_question(header[found["winner"]], positions)
                return found | ids | complete(opposite=opposite)
        return {}

    def with_loser() -> Layout:
        if columns.left or columns.right:
            return {}
        for winner, loser in _WINNERS_AND_LOSERS:
            if found := complete(
                winner=find(columns.winner, winner), loser=find(columns.loser, loser)
            ):
                sides = complete(**{r: find(None, k) for r, k in _ALL_OUR_IDEAS_IDS.items()})
                return found | sides | complete(remark=find(None, "result", "outcome"))
        return {}

    layout = with_sides() or with_loser()
    if not layout:
        return None
    for role, usual in _DETAILS.items():
        named = getattr(columns, role, None)
        position = find(named, *usual)
        if position is not None and (named or position not in layout.values()):
            layout[role] = position
    return layout


def _opposite_question(heading: str, positions: dict[str, int]) -> int | None:
    """For "left_won", the position of any "right_won"."""
    side = side_asked_about(heading)
    others = (at for key, at in positions.items() if side_asked_about(key) not in (side, None))
    return next(others, None) if side else None


def _position(header: list[str], heading: str) -> int | None:
    for spell in (tidy, heading_key):
        spelled = [spell(cell) for cell in header]
        if spell(heading) in spelled:
            return spelled.index(spell(heading))
    return None

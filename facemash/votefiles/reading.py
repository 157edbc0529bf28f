"""From a file to its votes."""

import operator
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import repeat
from typing import BinaryIO, NamedTuple

from facemash.votefiles import words
from facemash.votefiles.entries import Entries, gather
from facemash.votefiles.errors import VoteFileError, quote
from facemash.votefiles.layouts import Columns, is_vote_header, layout_of
from facemash.votefiles.outcomes import read_results
from facemash.votefiles.tables.opening import open_table
from facemash.votefiles.tables.table import NoHeaderError, heading_key
from facemash.votefiles.times import settle_times

_FILE_PATH = re.compile(r"[/\\]|\.[A-Za-z]{3,4}$")
_WEIGHTS = ("weight", "count")


class FileVote(NamedTuple):
    row: int
    left: str
    right: str
    result: float  # the left side's score: 1, 0.5 or 0
    voter: str | None = None
    time: float | None = None  # Unix seconds
    prompt: str | None = None
    left_id: str | None = None
    right_id: str | None = None


@dataclass(frozen=True)
class VoteFile:
    votes: list[FileVote]
    notes: list[str]  # sentences on whatever was left out


def read_votes(stream: BinaryIO, columns: Columns = Columns()) -> VoteFile:  # noqa: B008
    """Read every vote in a seekable stream, or raise VoteFileError. The stream stays open."""
    entries = _read_entries(stream, columns)
    _leave_out_repeated_headers(entries)
    if "valid" in entries.cells:
        invalid = [not valid for valid in _flags(entries, "valid", if_empty=True)]
        entries.leave_out(invalid, "marked as not valid")
    _require_names(entries)
    if "loser" in entries.cells:
        _leave_out_removals(entries)
    _leave_out_self_matches(entries)
    results = _seat_winners(entries) if "loser" in entries.cells else _read_sides(entries)
    if not results:
        raise VoteFileError(" ".join(["The file holds no votes.", *entries.notes]))

    def optional(role: str) -> Iterable[str | None]:
        return (
            (cell or None for cell in entries.cells[role])
            if role in entries.cells
            else repeat(None)
        )

    times, time_notes = settle_times(entries.rows, entries.times)
    fields = zip(
        entries.rows,
        entries.cells["left"],
        entries.cells["right"],
        results,
        optional("voter"),
        times,
        optional("prompt"),
        optional("left_id"),
        optional("right_id"),
        strict=False,
    )
    return VoteFile(list(map(FileVote._make, fields)), entries.notes + time_notes)


def _read_entries(stream: BinaryIO, columns: Columns) -> Entries:
    try:
        with open_table(stream, lambda cells: is_vote_header(cells, columns)) as table:
            layout = layout_of(table.header, columns)
            entries = gather(table, layout)
    except NoHeaderError as error:
        raise VoteFileError(_explain_missing_header(error, columns)) from None
    entries.notes += [
        f"Left out the column {quote(heading)}: every row counts as one vote."
        for position, heading in enumerate(table.header)
        if heading_key(heading) in _WEIGHTS and position not in layout.values()
    ]
    return entries


def _explain_missing_header(error: NoHeaderError, columns: Columns) -> str:
    if not error.cells:
        return str(error)
    present = {heading_key(cell) for cell in error.cells}
    for role, heading in asdict(columns).items():
        if heading and heading_key(heading) not in present:
            return f"There is no column {quote(heading)}. {error} Check the {role} option."
    return (
        f"No header names the columns of the votes. {error} Head them “winner” and “loser”, or "
        "“left”, “right” and “winner”; or name them with --winner and --loser, or with --left, "
        "--right and --winner."
    )


def _name_roles(entries: Entries) -> tuple[str, str]:
    return ("winner", "loser") if "loser" in entries.cells else ("left", "right")


def _leave_out_repeated_headers(entries: Entries) -> None:
    """Joining files end to end leaves their headers among the votes."""
    headings = tuple(entries.headings[role] for role in entries.cells)
    if entries.headings["winner"] in entries.cells["winner"]:
        rows = zip(*entries.cells.values(), strict=True)
        entries.leave_out((row == headings for row in rows), "repeating the header")


def _flags(entries: Entries, role: str, if_empty: bool) -> list[bool]:
    known = dict.fromkeys(words.YES, True) | dict.fromkeys(words.NO, False) | {"": if_empty}
    meaning = {cell: known.get(words.word(cell)) for cell in set(entries.cells[role])}
    flags = [meaning[cell] for cell in entries.cells[role]]
    if where := entries.where((flag is None for flag in flags), role):
        raise VoteFileError(
            f"The column {quote(entries.headings[role])} is unclear in {where}. "
            "Write TRUE or FALSE."
        )
    return [bool(flag) for flag in flags]


def _require_names(entries: Entries) -> None:
    first, second = (entries.cells[role] for role in _name_roles(entries))
    if not (all(first) and all(second)):
        where = entries.where(not (one and other) for one, other in zip(first, second, strict=True))
        raise VoteFileError(
            f"An item's name is missing in {where}. Give both names, or delete the row."
        )


def _leave_out_removals(entries: Entries) -> None:
    """image-ranker records a removed picture as beaten by "None". Its real names are paths."""
    winners, losers = entries.cells["winner"], entries.cells["loser"]
    if "None" in winners and all(map(_FILE_PATH.search, set(losers))):
        removals = (winner == "None" for winner in winners)
        entries.leave_out(removals, "recording a picture's removal (the winner is “None”)")


def _leave_out_self_matches(entries: Entries) -> None:
    same: Iterable[bool] = map(operator.eq, *(entries.cells[role] for role in _name_roles(entries)))
    if "left_id" in entries.cells:
        # Two pictures may share a title.
        same_id = map(operator.eq, entries.cells["left_id"], entries.cells["right_id"])
        same = map(operator.and_, same, same_id)
    entries.leave_out(same, "setting an item against itself")


def _ties(entries: Entries) -> list[bool]:
    """The rows that a column beside the winner's calls a tie."""
    ties = _flags(entries, "tie", False) if "tie" in entries.cells else [False] * len(entries.rows)
    if "remark" in entries.cells:
        return list(map(operator.or_, ties, _remarks(entries, {*words.TIES, "0.5"})))
    return ties


def _remarks(entries: Entries, wanted: set[str]) -> list[bool]:
    found = {cell for cell in set(entries.cells["remark"]) if words.word(cell) in wanted}
    return [cell in found for cell in entries.cells["remark"]]


def _read_sides(entries: Entries) -> list[float]:
    cells, ties = entries.cells, _ties(entries)
    if any(ties):
        # Of the words for a tie, this is no item's name.
        cells["winner"] = [
            "1/2-1/2" if tied else cell for tied, cell in zip(ties, cells["winner"], strict=True)
        ]
    results = read_results(entries)
    if "opposite" in cells:
        _require_one_winner(entries)
    return results


def _require_one_winner(entries: Entries) -> None:
    """Beside "right_won", a no under "left_won" need not mean that the right side won."""
    columns = entries.cells["winner"], entries.cells["opposite"]
    said = {cell: words.word(cell) for column in columns for cell in set(column)}
    if where := entries.where(
        said[own] in words.NO if said[other] not in words.YES else said[own] in words.YES
        for own, other in zip(*columns, strict=True)
    ):
        first, second = (quote(entries.headings[role]) for role in ("winner", "opposite"))
        raise VoteFileError(
            f"The columns {first} and {second} give no single winner in {where}. "
            "For a tie, write 0.5 in both."
        )


def _seat_winners(entries: Entries) -> list[float]:
    """Give a winner-and-loser table sides: the winner is on the left unless the file disagrees."""
    if "remark" in entries.cells:
        entries.leave_out(_remarks(entries, words.SKIPS), "marked as skipped")
    cells = entries.cells
    lefts, rights = cells["left"], cells["right"] = cells["winner"], cells["loser"]
    results = [words.LEFT_WON] * len(lefts)
    ids = zip(cells.get("winner_id", ()), cells.get("right_choice_id", ()), strict=True)
    for place, (winner_id, right_id) in enumerate(ids):
        if winner_id and winner_id == right_id:
            lefts[place], rights[place] = rights[place], lefts[place]
            results[place] = words.RIGHT_WON
    ties = zip(_ties(entries), results, strict=True)
    return [words.TIE if tied else result for tied, result in ties]

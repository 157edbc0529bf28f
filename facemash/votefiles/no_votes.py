"""Leaves out, and reports, the rows that are no votes."""

import operator
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from facemash.votefiles import words
from facemash.votefiles.entries import Entries
from facemash.votefiles.tables.table import heading_key

_FILE_PATH = re.compile(r"[/\\]|\.[A-Za-z]{3,4}$")


def leave_out_headers(entries: Entries) -> None:
    """Surveys write further header rows, and joining files leaves theirs among the votes."""
    headings = tuple(entries.headings[role] for role in entries.cells)
    if entries.headings["winner"] in entries.cells["winner"]:
        rows = zip(*entries.cells.values(), strict=True)
        entries.leave_out((row == headings for row in rows), "repeating the header")
    first, second = _names(entries)
    uses = Counter(filter({*first[:3], *second[:3]}.__contains__, chain(first, second)))
    last = 0
    for row, one, other in zip(entries.rows[:3], first, second, strict=False):
        if uses[one] + uses[other] == 2 and _reads_as_header(entries, row, one, other):
            last = row
    if last:
        entries.leave_out((row <= last for row in entries.rows), "continuing the header")


def _reads_as_header(entries: Entries, row: int, *names: str) -> bool:
    cells = zip(entries.header, entries.first_rows.get(row, ()), strict=False)
    return all(name.endswith("?") or name.startswith('{"ImportId"') for name in names) or any(
        len(key := heading_key(heading)) > 5 and key == heading_key(cell) and cell not in names
        for heading, cell in cells
    )


def leave_out_pairless(entries: Entries) -> None:
    first, second = _names(entries)
    if "loser" in entries.cells and "None" in first and all(map(_FILE_PATH.search, set(second))):
        # image-ranker records a removed picture as beaten by "None". Its real names are paths.
        removals = (winner == "None" for winner in first)
        entries.leave_out(removals, "recording a picture's removal (the winner is “None”)")
    _leave_out_lacking(entries, {""}, "with no pair of names")
    # In our own exports, NA is a title.
    if "left_id" not in entries.cells:
        _leave_out_lacking(entries, words.MISSING, "with a missing-value marker, such as NA")
        for role in {"voter", "prompt"} & entries.cells.keys():
            if not words.MISSING.isdisjoint(cells := entries.cells[role]):
                entries.cells[role] = ["" if cell in words.MISSING else cell for cell in cells]
    same: Iterable[bool] = map(operator.eq, *_names(entries))
    if "left_id" in entries.cells:
        # Two pictures may share a title.
        same_id = map(operator.eq, entries.cells["left_id"], entries.cells["right_id"])
        same = map(operator.and_, same, same_id)
    entries.leave_out(same, "setting an item against itself")


def _leave_out_lacking(entries: Entries, markers: set[str], reason: str) -> None:
    first, second = _names(entries)
    if not (markers.isdisjoint(first) and markers.isdisjoint(second)):
        pairs = zip(first, second, strict=True)
        entries.leave_out((not markers.isdisjoint(pair) for pair in pairs), reason)


def _names(entries: Entries) -> tuple[list[str], list[str]]:
    first, second = ("winner", "loser") if "loser" in entries.cells else ("left", "right")
    return entries.cells[first], entries.cells[second]

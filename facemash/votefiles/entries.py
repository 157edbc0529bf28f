"""A vote table in memory, column by column, with each distinct cell stored once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress, islice
from operator import itemgetter

from facemash.votefiles.errors import SHOWN, VoteFileError, left_out, name_rows
from facemash.votefiles.layouts import Layout
from facemash.votefiles.tables.formulas import unguard
from facemash.votefiles.tables.table import Row, Table, is_unstorable, tidy
from facemash.votefiles.times import read_time

BATCH_ROWS = 500

_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")


@dataclass
class Entries:
    headings: dict[str, str]
    cells: dict[str, list[str]]
    rows: list[int] = field(default_factory=list)
    times: list[float | str | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, flags: Iterable[bool], reason: str) -> None:
        keep = [not flag for flag in flags]
        if all(keep):
            return
        dropped = [row for row, kept in zip(self.rows, keep, strict=True) if not kept]
        self.notes.append(left_out(dropped, reason))
        self.rows = list(compress(self.rows, keep))
        self.times = list(compress(self.times, keep))
        self.cells = {role: list(compress(cells, keep)) for role, cells in self.cells.items()}

    def where(self, flags: Iterable[bool], showing: str | None = None) -> str:
        """The flagged rows in words, or "" for none, with their cells in the role `showing`."""
        places = list(compress(range(len(self.rows)), flags))
        if not places:
            return ""
        values = [self.cells[showing][place] for place in places[:SHOWN]] if showing else []
        return name_rows([self.rows[place] for place in places], values)


class _Spellings(dict[str, str]):
    """From a cell as written to the one shared copy of its tidy form."""

    def __init__(self, formulas_guarded: bool) -> None:
        self._formulas_guarded = formulas_guarded
        self.tidied: dict[str, str] = {}

    def __missing__(self, cell: str) -> str:
        text = tidy(unguard(cell.lstrip(" ")) if self._formulas_guarded else cell)
        self[cell] = text = self.tidied.setdefault(text, text)
        return text


def gather(table: Table, layout: Layout) -> Entries:
    entries = Entries(
        headings={role: tidy(table.header[position]) for role, position in layout.items()},
        cells={role: [] for role in layout if role != "time"},
        notes=list(table.notes),
    )
    spellings = _Spellings(formulas_guarded=not table.is_json)
    for batch in _batches(table, width=max(layout.values()) + 1):
        numbers, rows = zip(*batch, strict=True)
        entries.rows += numbers
        for role, column in entries.cells.items():
            column += map(spellings.__getitem__, map(itemgetter(layout[role]), rows))
        if "time" in layout:
            entries.times += map(read_time, map(itemgetter(layout["time"]), rows))
        else:
            entries.times += [None] * len(batch)
    for role in entries.cells:
        if role.endswith("_id"):
            entries.cells[role] = _without_decimal_points(entries.cells[role])
    _refuse_unstorable(entries, set(filter(is_unstorable, spellings.tidied)))
    return entries


def _batches(table: Table, width: int) -> Iterator[list[Row]]:
    while batch := list(islice(table.rows, BATCH_ROWS)):
        for _, cells in batch:
            if len(cells) < width:
                cells += [""] * (width - len(cells))
        yield batch


def _without_decimal_points(ids: list[str]) -> list[str]:
    """pandas and some spreadsheets save the id 12 as 12.0."""
    whole = {cell: found[1] for cell in set(ids) if (found := _WHOLE_NUMBER.fullmatch(cell))}
    return [whole.get(cell, cell) for cell in ids] if whole else ids


def _refuse_unstorable(entries: Entries, damaged: set[str]) -> None:
    if not damaged:
        return
    for role, cells in entries.cells.items():
        if where := entries.where((cell in damaged for cell in cells), showing=role):
            raise VoteFileError(f"The text is damaged in {where}. Type it again.")

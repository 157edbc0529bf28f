"""A vote table in memory, column by column, with each distinct cell stored once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, islice
from operator import itemgetter

from facemash.votefiles.errors import SHOWN, VoteFileError, left_out, name_rows, quote
from facemash.votefiles.layouts import Layout
from facemash.votefiles.tables.formulas import unguard
from facemash.votefiles.tables.table import Row, Table, is_unstorable, tidy
from facemash.votefiles.times import read_time
from facemash.votefiles.words import as_number

BATCH_ROWS = 500

_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")


@dataclass
class Entries:
    headings: dict[str, str]
    cells: dict[str, list[str]]
    rows: list[int] = field(default_factory=list)
    times: list[float | str | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    # Whole, by number.
    first_rows: dict[int, list[str]] = field(default_factory=dict)
    # The columns with no role that vary, by position, each with two of its values.
    unused: dict[int, tuple[str, ...]] = field(default_factory=dict)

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


def gather(table: Table, layout: Layout, conditions: dict[int, list[str]]) -> Entries:
    """`conditions` has, by position, the values of which a row must have one."""
    entries = Entries(
        headings={role: tidy(table.header[position]) for role, position in layout.items()},
        cells={role: [] for role in layout if role != "time"},
        notes=list(table.notes),
        header=[*map(tidy, table.header)],
    )
    spellings = _Spellings(formulas_guarded=not table.is_json)
    constant = set(range(len(table.header))) - {*layout.values(), *conditions}
    for batch in _batches(_chosen_rows(table, conditions, entries.notes), len(table.header)):
        numbers, rows = zip(*batch, strict=True)
        entries.first_rows = entries.first_rows or dict(batch[:3])
        first = next(iter(entries.first_rows.values()))
        for position in [*constant]:
            values = set(map(tidy, set(map(itemgetter(position), rows))))
            if others := values - {tidy(first[position])}:
                entries.unused[position] = tidy(first[position]), min(others)
                constant.remove(position)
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


def _chosen_rows(table: Table, conditions: dict[int, list[str]], notes: list[str]) -> Iterator[Row]:
    if not conditions:
        yield from table.rows
        return
    wanted = {position: {*map(_loosely, values)} for position, values in conditions.items()}
    seen, kept, examples = 0, 0, dict[str, None]()
    for number, cells in table.rows:
        held = {at: "".join(cells[at : at + 1]) for at in wanted}
        seen += 1
        if all(_loosely(held[at]) in wanted[at] for at in wanted):
            kept += 1
            yield number, cells
        elif len(examples) < SHOWN:
            examples[", ".join(quote(f"{table.header[at]}={held[at]}") for at in held)] = None
    if seen and not kept:
        raise VoteFileError(f"No row matches --where. There are rows with {'; '.join(examples)}.")
    notes.append(f"Read the {kept:,} of {seen:,} rows that match --where.")


@lru_cache(maxsize=4096)
def _loosely(value: str) -> str:
    return as_number(tidy(value)).casefold()


def _batches(rows: Iterator[Row], width: int) -> Iterator[list[Row]]:
    while batch := list(islice(rows, BATCH_ROWS)):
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

"""From a file to its votes."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import BinaryIO, NamedTuple

from facemash.votefiles import counts, no_votes, words
from facemash.votefiles.entries import Entries, gather
from facemash.votefiles.errors import VoteFileError, enumerate_some, quote
from facemash.votefiles.layouts import is_vote_header, layout_of, position_of
from facemash.votefiles.options import Columns
from facemash.votefiles.outcomes import read_results
from facemash.votefiles.tables.opening import open_table
from facemash.votefiles.tables.table import NoHeaderError, Table, heading_key
from facemash.votefiles.times import settle_times

_NESTED = "nested data, which is not read. Export a flat table, such as CSV"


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
    header: list[str]
    used: dict[str, str]  # headings, by role
    unused: list[str]  # the other columns that vary

    @property
    def understanding(self) -> str:
        roles = [f"{quote(heading)} as {role}" for role, heading in self.used.items()]
        return f"Read the columns {enumerate_some(roles, len(roles))}."


def read_votes(stream: BinaryIO, columns: Columns = Columns()) -> VoteFile:  # noqa: B008
    """Read every vote in a seekable stream, or raise VoteFileError. The stream stays open."""
    header: list[str] = []
    try:
        entries = _read_entries(stream, columns, header)
        votes = _votes_in(entries, columns)
    except VoteFileError as error:
        error.header = header
        raise
    names = {at: entries.header[at] or f"column {at + 1}" for at in sorted(entries.unused)}
    if names:
        varying = [
            f"{quote(name)} ({', '.join(quote(value[:20]) for value in entries.unused[at])})"
            for at, name in names.items()
        ]
        entries.notes.append(f"These columns vary, and were not used: {'; '.join(varying)}.")
    return VoteFile(votes, entries.notes, header, entries.headings, [*names.values()])


def _votes_in(entries: Entries, columns: Columns) -> list[FileVote]:
    no_votes.leave_out_headers(entries)
    if "valid" in entries.cells:
        invalid = [not valid for valid in _flags(entries, "valid", if_empty=True)]
        entries.leave_out(invalid, "marked as not valid")
    no_votes.leave_out_pairless(entries)
    tallies = None
    if "loser" in entries.cells:
        if columns.meanings:
            raise VoteFileError("Give --outcomes only with --left and --right, not with a loser.")
        results = _seat_winners(entries)
    elif counts.has_tallies(entries):
        tallies, results = counts.read_tallies(entries), [words.TIE] * len(entries.rows)
    else:
        results = _read_sides(entries, columns.meanings)
    votes = _one_for_each_row(entries, results)
    if tallies or "count" in entries.cells:
        votes = _multiplied(entries, votes, tallies)
    if not votes:
        raise VoteFileError(" ".join(["The file holds no votes.", *entries.notes]))
    return votes


def _multiplied(
    entries: Entries, rows: list[FileVote], tallies: list[counts.Tally] | None
) -> list[FileVote]:
    if tallies is None:
        times = counts.read_counts(entries, "count")
        tallies = [{vote.result: count} for vote, count in zip(rows, times, strict=True)]
    elif "count" in entries.cells:
        # Beside a number for each outcome, it can only be their total.
        times = counts.read_counts(entries, "count")
        if times != [sum(tally.values()) for tally in tallies]:
            raise VoteFileError(
                f"The column {quote(entries.headings['count'])} is not the sum of the outcomes' "
                "counts. If the rest are ties, put them in a column headed ties."
            )
    counts.require_within_limit(total := sum(sum(tally.values()) for tally in tallies))
    entries.notes.append(f"Took the counts as numbers of votes: {total:,} in all.")

    def each() -> Iterator[FileVote]:
        for vote, tally in zip(rows, tallies, strict=True):
            alike = {result: vote._replace(result=result) for result in tally}
            yield from map(alike.__getitem__, counts.spread(tally))

    return [*each()]


def _one_for_each_row(entries: Entries, results: list[float]) -> list[FileVote]:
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
    entries.notes += time_notes
    return list(map(FileVote._make, fields))


def _read_entries(stream: BinaryIO, columns: Columns, header: list[str]) -> Entries:
    """Fills in `header` as soon as it is known, for a message's sake."""
    conditions = columns.conditions
    try:
        with open_table(stream, lambda cells: is_vote_header(cells, columns)) as table:
            header += filter(None, map(str.strip, table.header))
            layout = layout_of(table.header, columns)
            for role in {"left", "right", "winner", "loser"} & layout.keys():
                if (heading := table.header[layout[role]]) in table.nested:
                    raise VoteFileError(f"The field {quote(heading)} holds {_NESTED}.")
            wanted = {_column(table, heading): conditions[heading] for heading in conditions}
            entries = gather(table, layout, wanted)
            nested = (at for at, heading in enumerate(table.header) if heading in table.nested)
            entries.unused |= dict.fromkeys(nested, ("nested data",))
            return entries
    except NoHeaderError as error:
        header += error.cells
        raise VoteFileError(_explain_missing_header(error, columns)) from None


def _column(table: Table, heading: str) -> int:
    if (position := position_of(table.header, heading)) is None:
        raise VoteFileError(f"There is no column {quote(heading)}. Check --where.")
    return position


def _explain_missing_header(error: NoHeaderError, columns: Columns) -> str:
    if not error.cells:
        return str(error)
    present = {heading_key(cell) for cell in error.cells}
    for role, heading in columns.named.items():
        if heading_key(heading) not in present:
            return f"There is no column {quote(heading)}. {error} Check --{role}."
    if error.nested:
        fields = enumerate_some([*map(quote, error.nested[:5])], len(error.nested))
        return f"No field holds the winner. {error} If it is in {fields}, that is {_NESTED}."
    return (
        f"No header names the columns of the votes. {error} If one column always holds the "
        "winner's name and another the loser's, name them with --winner and --loser. If two hold "
        "the pair and a third says which won, name them with --left, --right and --winner."
    )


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


def _ties(entries: Entries) -> list[bool]:
    """The rows that a column beside the winner's calls a tie."""
    ties = _flags(entries, "tie", False) if "tie" in entries.cells else [False] * len(entries.rows)
    if "remark" in entries.cells:
        return list(map(operator.or_, ties, _remarks(entries, {*words.TIES, "0.5"})))
    return ties


def _remarks(entries: Entries, wanted: set[str]) -> list[bool]:
    found = {cell for cell in set(entries.cells["remark"]) if words.word(cell) in wanted}
    return [cell in found for cell in entries.cells["remark"]]


def _read_sides(entries: Entries, meanings: dict[str, str]) -> list[float]:
    cells, ties = entries.cells, _ties(entries)
    if any(ties):
        cells["winner"] = [
            words.FLAGGED_TIE if tied else cell
            for tied, cell in zip(ties, cells["winner"], strict=True)
        ]
    results = read_results(entries, meanings)
    if "opposite" in entries.cells:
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
            "If it was a tie, write 0.5 in both."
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

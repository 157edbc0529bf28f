"""An organiser's tables: the names of guests, and the titles and credits of pictures."""

import io
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from facemash.votefiles import limits
from facemash.votefiles.errors import VoteFileError, name_rows
from facemash.votefiles.tables.opening import open_table
from facemash.votefiles.tables.table import NoHeaderError, Row, heading_key, tidy

MOST_BYTES = 8 * limits.MEGABYTE

# Not an export's comment, a code fence or a ruled line.
_NAME = re.compile(r"(?!# |```)\W*\w")
# Headings, the likeliest first.
_WHOLE_NAMES = "fullname nomcomplet name names nom noms member members membre guest guests label"
_FIRST_NAMES = "firstname givenname forename first prénom prenom"
_LAST_NAMES = "lastname familyname surname last nomdefamille nom name"
_FILES = "filename file path fichier image picture photo sourcefile name"
_TITLES = "title titre caption"
_CREDITS = "credit crédit credits artist photographer photographe author auteur creator entrant"


class Label(NamedTuple):
    row: int
    file: str
    title: str
    credit: str


def read_names(data: bytes) -> list[str]:
    """A table with a column of names, or of first and last names; or one name to a line."""
    _check_size(data)
    try:
        with open_table(io.BytesIO(data), lambda cells: bool(_name_columns(cells))) as table:
            columns = _name_columns(table.header)
            names = [" ".join(_cells(cells, columns)).strip() for _, cells in table.rows]
    except NoHeaderError:
        names = _read_bare_names(data)
    names = [" ".join(name.split()) for name in names if _NAME.match(name)]
    if not names:
        raise VoteFileError("There are no names in that. Write one on each line.")
    return names


def read_labels(data: bytes) -> list[Label]:
    _check_size(data)
    try:
        with open_table(io.BytesIO(data), _heads_labels) as table:
            return _collect_labels(table.rows, _label_columns(table.header))
    except NoHeaderError as error:
        needed = "It needs one headed “file”, and “title”, “credit” or both."
        raise VoteFileError(f"{error} {needed}") from None


def _check_size(data: bytes) -> None:
    if len(data) > MOST_BYTES:
        raise VoteFileError(f"The file is over {MOST_BYTES // limits.MEGABYTE} MB. Split it.")


def _column(header: list[str], headings: str) -> int | None:
    keys = [heading_key(heading) for heading in header]
    return next((keys.index(heading) for heading in headings.split() if heading in keys), None)


def _cells(cells: list[str], columns: Iterable[int | None]) -> list[str]:
    return ["" if at is None or at >= len(cells) else tidy(cells[at]) for at in columns]


def _name_columns(header: list[str]) -> list[int]:
    first, last = _column(header, _FIRST_NAMES), _column(header, _LAST_NAMES)
    if first is not None and last is not None:
        return [first, last]
    return [] if (whole := _column(header, _WHOLE_NAMES)) is None else [whole]


def _read_bare_names(data: bytes) -> list[str]:
    try:
        with open_table(io.BytesIO(data), lambda _: True) as table:
            rows = chain([table.header], (cells for _, cells in table.rows))
            filled = [[*filter(None, map(tidy, cells))] for cells in rows]
    except NoHeaderError:
        return []
    if any(len(cells) > 1 for cells in filled):
        raise VoteFileError("There are several columns. Head the one with the names “name”.")
    return [*chain(*filled)]


def _label_columns(header: list[str]) -> list[int | None]:
    return [_column(header, headings) for headings in (_FILES, _TITLES, _CREDITS)]


def _heads_labels(cells: list[str]) -> bool:
    file, title, credit = _label_columns(cells)
    return file is not None and (title, credit) != (None, None)


def _collect_labels(rows: Iterable[Row], columns: list[int | None]) -> list[Label]:
    every = (Label(number, *_cells(cells, columns)) for number, cells in rows)
    labels = [label for label in every if label.title or label.credit]
    if unnamed := [label.row for label in labels if not label.file]:
        raise VoteFileError(f"The file's name is missing in {name_rows(unnamed)}.")
    if not labels:
        raise VoteFileError("No row has a title or a credit.")
    return labels

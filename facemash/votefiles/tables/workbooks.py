"""Excel workbooks (xlsx)."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

from facemash.votefiles import limits
from facemash.votefiles.errors import VoteFileError, quote
from facemash.votefiles.tables.table import (
    HeaderTest,
    NoHeaderError,
    Row,
    Table,
    find_header,
    is_filled,
    widest,
)


@contextmanager
def open_workbook(stream: BinaryIO, is_header: HeaderTest) -> Iterator[Table]:
    """The first sheet that has a header, preferring sheets that are not hidden."""
    import openpyxl  # slow to import, and most files do not need it

    # It warns about styles and extensions that it would lose on saving, which never happens here.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    with _reporting_damage():
        _check_unpacked_size(stream)
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        yield _choose_sheet(book.worksheets, is_header)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except VoteFileError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise VoteFileError(
            "The file is not an xlsx workbook, or is damaged. "
            "Unpack it if it is a zip, or save it as xlsx or CSV."
        ) from error


def _check_unpacked_size(stream: BinaryIO) -> None:
    with zipfile.ZipFile(stream) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.UNPACKED_WORKBOOK_BYTES:
        raise VoteFileError(
            f"The workbook unpacks to over {limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE:,} "
            "MB. Save the sheet as CSV."
        )


def _choose_sheet(sheets: list[Any], is_header: HeaderTest) -> Table:
    tables: dict[str, Table] = {}
    seen = []
    for sheet in sorted(sheets, key=lambda sheet: sheet.sheet_state != "visible"):
        rows = _rows(sheet)
        try:
            tables[sheet.title] = Table(*find_header(rows, is_header), rows)
        except NoHeaderError as error:
            seen.append(error.cells)
    if not tables:
        raise NoHeaderError(widest(seen))
    chosen, *others = tables
    tables[chosen].notes += [
        f"Left out the sheet {quote(title)}: only {quote(chosen)} was read." for title in others
    ]
    return tables[chosen]


def _rows(sheet: Any) -> Iterator[Row]:
    cells_read = 0
    with _reporting_damage():
        sheet.reset_dimensions()  # some programs record too small a range
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells_read += len(values)
            if number > limits.SHEET_ROWS or cells_read > limits.SHEET_CELLS:
                raise VoteFileError(
                    f"The sheet has over {limits.SHEET_ROWS:,} rows or {limits.SHEET_CELLS:,} "
                    "cells. Save it as CSV."
                )
            cells = [_as_text(value) for value in values]
            if is_filled(cells):
                yield number, cells


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)

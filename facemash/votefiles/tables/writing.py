"""Tables as streams of bytes."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from facemash.votefiles.tables.formulas import guard, may_hold_formula

CHUNK_CHARACTERS = 64 * 1024
BATCH_ROWS = 64

Rows = Iterable[Sequence[object]]

_encode_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def write_csv(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """UTF-8 CSV. Without the byte-order mark, Excel garbles accents."""
    guard_text = lru_cache(maxsize=65_536)(guard)

    def lines(batch: Rows) -> str:
        # One search of the finished text is far cheaper than a look at every cell.
        text = _as_csv(batch)
        if not may_hold_formula(text):
            return text
        return _as_csv(
            [guard_text(cell) if isinstance(cell, str) else cell for cell in row] for row in batch
        )

    return _chunks(chain(["\ufeff", lines([columns])], map(lines, _batches(rows))))


def write_json(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """An array of objects, one to a line."""

    def pieces() -> Iterator[str]:
        yield "["
        separator = "\n"
        for row in rows:
            yield separator + _as_object(columns, row)
            separator = ",\n"
        yield "\n]\n"

    return _chunks(pieces())


def write_json_lines(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    return _chunks(_as_object(columns, row) + "\n" for row in rows)


def _as_csv(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _as_object(columns: Sequence[str], row: Sequence[object]) -> str:
    try:
        return _encode_json(dict(zip(columns, row, strict=True)))
    except ValueError:
        # JSON has no way to write infinity or NaN.
        cells = (None if isinstance(c, float) and not math.isfinite(c) else c for c in row)
        return _encode_json(dict(zip(columns, cells, strict=True)))


def _batches(rows: Rows) -> Iterator[Rows]:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch


def _chunks(pieces: Iterable[str]) -> Iterator[bytes]:
    held: list[str] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size >= CHUNK_CHARACTERS:
            yield "".join(held).encode(errors="replace")
            held, size = [], 0
    if size:
        yield "".join(held).encode(errors="replace")

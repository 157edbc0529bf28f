"""The table that gives each prompt of an arena its text."""

import io
from collections.abc import Iterable
from itertools import chain

from facemash.votefiles import limits
from facemash.votefiles.errors import VoteFileError, name_rows
from facemash.votefiles.tables.opening import open_table
from facemash.votefiles.tables.table import NoHeaderError, Row, heading_key, is_unstorable, tidy

_NAMES = ("filename", "file", "name", "promptname", "image", "promptid", "id", "prompt")
_TEXTS = ("prompttext", "prompt", "text", "caption", "description")


def read_prompts(data: bytes) -> dict[str, str]:
    """From each prompt's name, as written, to its text. Prompts without text are not listed."""
    if len(data) > limits.PROMPT_FILE_BYTES:
        raise VoteFileError(
            f"The prompts take over {limits.PROMPT_FILE_BYTES // limits.MEGABYTE} MB. "
            "Keep only the names and the texts."
        )
    try:
        with open_table(io.BytesIO(data), lambda cells: bool(_positions(cells))) as table:
            return _collect(table.rows, *_positions(table.header))
    except NoHeaderError:
        pass
    try:
        return _read_without_header(data)
    except NoHeaderError as error:
        raise VoteFileError(
            f"{error} Prompts need two columns, headed “name” and “text”."
        ) from None


def _positions(header: list[str]) -> tuple[int, ...]:
    keys = [heading_key(heading) for heading in header]
    for name in _NAMES:
        for text in _TEXTS:
            if name != text and name in keys and text in keys:
                return keys.index(name), keys.index(text)
    return ()


def _read_without_header(data: bytes) -> dict[str, str]:
    with open_table(io.BytesIO(data), lambda cells: len(_filled(cells)) > 1) as table:
        positions = _filled(table.header)
        if len(positions) != 2 or table.is_json:
            raise NoHeaderError(table.header)
        return _collect(chain([(table.header_row, table.header)], table.rows), *positions)


def _filled(cells: list[str]) -> list[int]:
    return [position for position, cell in enumerate(cells) if cell.strip()]


def _collect(rows: Iterable[Row], *positions: int) -> dict[str, str]:
    prompts: dict[str, str] = {}
    unnamed, conflicting, damaged = [], [], []
    for number, cells in rows:
        name, text = (tidy(cells[place]) if place < len(cells) else "" for place in positions)
        if not text:
            continue
        text = text.replace("\r\n", "\n")
        if not name:
            unnamed.append(number)
        elif is_unstorable(name + text):
            damaged.append(number)
        elif prompts.setdefault(name, text) != text:
            conflicting.append(number)
    for numbers, message in (
        (unnamed, "The prompt has no name in {}. Give the file name of its pictures."),
        (damaged, "The text is damaged in {}. Type it again."),
        (conflicting, "A prompt is given a second, different text in {}. Keep one of them."),
    ):
        if numbers:
            raise VoteFileError(message.format(name_rows(numbers)))
    if not prompts:
        raise VoteFileError("No prompt has a text. Write one beside each name.")
    return prompts

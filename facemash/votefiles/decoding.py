"""Working out a text file's encoding."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from facemash.votefiles.errors import VoteFileError

BLOCK_BYTES = 1024 * 1024

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAVE_AS_UTF8 = "Save it as “CSV UTF-8” and try again."


@contextmanager
def open_text(stream: BinaryIO) -> Iterator[TextIO]:
    """The stream as text, with its line endings untouched. The stream itself stays open."""
    encoding = _detect_encoding(stream)
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline="")
    try:
        yield text
    except UnicodeError:
        raise VoteFileError(
            f"The file is damaged, or not in UTF-8, UTF-16 or Windows-1252. {_SAVE_AS_UTF8}"
        ) from None
    finally:
        text.detach()


def _detect_encoding(stream: BinaryIO) -> str:
    stream.seek(0)
    start = stream.read(4096)
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if b"\0" in start:
        return _unmarked_utf16(start)
    return _utf8_or_windows(stream, marked=start.startswith(codecs.BOM_UTF8))


def _unmarked_utf16(start: bytes) -> str:
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < len(start) / 100:
        return "utf-16-be" if even > odd else "utf-16-le"
    raise VoteFileError(
        "The file has NUL bytes, so it is damaged or not a table. Save it as CSV, JSON or xlsx."
    )


def _utf8_or_windows(stream: BinaryIO, marked: bool) -> str:
    stream.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    valid = invalid = first_invalid_line = 0
    line = 1
    while True:
        block = stream.read(BLOCK_BYTES)
        text = decoder.decode(block, final=not block)
        if not text.isascii():
            decoded = text.encode(errors="ignore").decode()
            invalid += len(text) - len(decoded)
            valid += len(decoded) - len(decoded.encode("ascii", "ignore"))
            if invalid and not first_invalid_line:
                offset = next(i for i, letter in enumerate(text) if "\udc80" <= letter <= "\udcff")
                first_invalid_line = line + text.count("\n", 0, offset)
        line += text.count("\n")
        if not block:
            break
    if not invalid:
        return "utf-8-sig"
    # Windows-1252 text forms valid UTF-8 only by rare accident, as in „Spaß“.
    if marked or valid * 2 > invalid:
        raise VoteFileError(
            f"Part of the file is UTF-8, but row {first_invalid_line} is not. "
            f"Check its accented letters. {_SAVE_AS_UTF8}"
        )
    return "cp1252"

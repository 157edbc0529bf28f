"""Opening a table of any supported kind, known by its content."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from facemash.votefiles import limits
from facemash.votefiles.decoding import open_text
from facemash.votefiles.delimited import read_delimited
from facemash.votefiles.errors import VoteFileError
from facemash.votefiles.records import looks_like_json, read_records
from facemash.votefiles.table import HeaderTest, Table
from facemash.votefiles.workbooks import open_workbook

_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"PAR1": "in Parquet format. Convert it to CSV or JSON",
    b"%PDF-": "a PDF. Export the table as CSV, JSON or xlsx",
}


@contextmanager
def open_table(stream: BinaryIO, is_header: HeaderTest) -> Iterator[Table]:
    if stream.seek(0, io.SEEK_END) > limits.FILE_BYTES:
        raise VoteFileError(
            f"The file is over {limits.FILE_BYTES // limits.MEGABYTE:,} MB. Split it into parts."
        )
    stream.seek(0)
    start = stream.read(8)
    for signature, description in _UNSUPPORTED.items():
        if start.startswith(signature):
            raise VoteFileError(f"The file is {description}.")
    if start.startswith(b"PK\x03\x04"):
        with open_workbook(stream, is_header) as table:
            yield table
    else:
        with open_text(stream) as text:
            read = read_records if looks_like_json(text) else read_delimited
            yield read(text, is_header)

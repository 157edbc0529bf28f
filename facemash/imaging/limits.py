"""How much is taken, and the error for everything that is not."""

import sys
from dataclasses import dataclass


class Refused(Exception):
    """A file that cannot be added. The message says what it is and what to do."""


class Damaged(Exception):
    """Certainly so, and not merely unknown to the decoder."""


@dataclass(frozen=True)
class Limits:
    max_file_bytes: int
    max_pixels: int
    max_frames: int
    max_zip_files: int
    max_unpacked_bytes: int


UNLIMITED = Limits(sys.maxsize, sys.maxsize, sys.maxsize, sys.maxsize, sys.maxsize)


def describe_bytes(count: int) -> str:
    for unit, size in (("GB", 2**30), ("MB", 2**20), ("kB", 2**10)):
        if count >= size:
            return f"{round(count / size, 1):,g} {unit}"
    return f"{count} bytes"


def describe_pixels(count: int) -> str:
    return f"{round(count / 1e6, 1):,g} megapixels" if count >= 1e6 else f"{count:,} pixels"


def check_file_size(size: int, limits: Limits) -> None:
    if size > limits.max_file_bytes:
        raise Refused(
            f"This file is {describe_bytes(size)}, and the limit is "
            f"{describe_bytes(limits.max_file_bytes)}. Save a smaller copy, such as a JPEG."
        )

"""Thousands of seekable streams, without an open file for each."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO


class FileSlice(io.RawIOBase):
    """`size` bytes from `start` of a file, which is borrowed only for the length of a read."""

    def __init__(
        self, borrow: Callable[[], AbstractContextManager[IO[bytes]]], start: int, size: int
    ) -> None:
        self._borrow, self._start, self._size, self._position = borrow, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        """The file is its lender's to close."""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = (0, self._position, self._size)[whence] + offset
        if position < 0:
            raise OSError("before the start of the file")  # which zipfile expects of a short one
        self._position = position
        return position

    def read(self, size: int | None = -1) -> bytes:
        left = max(0, self._size - self._position)
        with self._borrow() as file:
            file.seek(self._start + self._position)
            data = file.read(left if size is None or size < 0 else min(size, left))
        self._position += len(data)
        return data

    def write(self, data: bytes) -> int:  # type: ignore[override]
        """Appends, so nothing may follow this slice in the file yet."""
        with self._borrow() as file:
            file.seek(self._start + self._size)
            self._size += file.write(data)
        return len(data)

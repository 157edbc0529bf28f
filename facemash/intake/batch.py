"""Files, folders, uploads and zips, as one list of files."""

import os
import stat
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Self, cast

from facemash.imaging.limits import Limits, Refused
from facemash.intake.archives import Archive, is_zip
from facemash.intake.file_slice import FileSlice
from facemash.intake.names import clean_path, is_junk, is_junk_folder, natural_key
from facemash.intake.source_file import SourceFile, refused_file, stream_file, unreadable


class Batch:
    """Holds names and places, never contents. Zips can be read until the batch is closed."""

    def __init__(self, limits: Limits) -> None:
        self.files: list[SourceFile] = []
        self._limits = limits
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    def add_path(self, path: Path) -> None:
        """Add a file, a zip, or everything in and below a folder."""
        if _is_folder(path):
            self._add_folder(path)
        elif not is_junk(name := clean_path(path.name)):
            self._add_file(path, name, zip_prefix="")

    def add_stream(self, name: str, stream: IO[bytes]) -> None:
        """Add an uploaded file or zip. The caller keeps the stream open, and closes it."""
        name = clean_path(name)
        if not is_junk(name):
            self._add(stream, name, zip_prefix=f"{name}/" if "/" in name else "")

    def _add_folder(self, root: Path) -> None:
        visited: set[str] = set()
        pending = [(root, "")]
        while pending:
            path, place = pending.pop()
            name = clean_path(place or root.name)
            if not _is_folder(path):
                if not is_junk(name):
                    self._add_file(path, name, zip_prefix=f"{name}/")
                continue
            real_path = os.path.realpath(path)
            # A link to a folder above would bring in everything around this one.
            leads_up = place and path.is_symlink() and root.resolve().is_relative_to(real_path)
            if real_path in visited or leads_up or (place and is_junk_folder(path.name)):
                continue
            visited.add(real_path)
            try:
                children = sorted(path.iterdir(), key=_sort_key, reverse=True)
            except OSError as error:
                self.files.append(refused_file(name, unreadable(error)))
            else:
                pending += [(child, f"{place}/{child.name}") for child in children]

    def _add_file(self, path: Path, name: str, zip_prefix: str) -> None:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                # Opening a pipe would wait for ever.
                reason = "This is a device or a pipe, not a file. Add ordinary files only."
                self.files.append(refused_file(name, reason))
                return
            # A folder may hold more files than can be open at once.
            stream = FileSlice(lambda: path.open("rb"), 0, status.st_size)
            self._add(cast(IO[bytes], stream), name, zip_prefix)
        except OSError as error:
            self.files.append(refused_file(name, unreadable(error)))

    def _add(self, stream: IO[bytes], name: str, zip_prefix: str) -> None:
        if not is_zip(stream):
            self.files.append(stream_file(name, stream, self._limits))
            return
        try:
            archive = self._opened.enter_context(closing(Archive(stream, self._limits)))
            self.files += archive.files(zip_prefix)
        except Refused as refusal:
            self.files.append(refused_file(name, refusal.message))


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False  # and is then reported as a file that cannot be read


def _sort_key(path: Path) -> tuple[object, str]:
    return natural_key(clean_path(path.name)), path.name

"""Hands over many files at once, as a folder or a zip."""

import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from zipstream import ZipStream

from facemash.errors import Invalid

Files = Iterable[tuple[str, bytes]]


def as_zip(files: Files) -> Iterator[bytes]:
    """Streamed, holding one file at a time."""
    archive = ZipStream()
    for name, content in files:
        archive.add(content, name)
        yield from archive.all_files()
    yield from archive.footer()


def write(wanted: Mapping[Path, Files]) -> dict[Path, int]:
    """Makes the zips and folders, which may lie in one another. Returns each one's file count.

    None appears until all are written.
    """
    counts = {}
    drafts: dict[Path, Path] = {}
    with ExitStack() as scratch_folders:
        for place in sorted(wanted):
            if outer := next(filter(place.is_relative_to, drafts), None):
                if _is_zip(outer):
                    raise Invalid(f"{place} cannot be made inside a zip. Name another place.")
                draft = drafts[outer] / place.relative_to(outer)
            else:
                place.parent.mkdir(parents=True, exist_ok=True)
                scratch = tempfile.TemporaryDirectory(dir=place.parent, prefix=".facemash-")
                draft = drafts[place] = Path(scratch_folders.enter_context(scratch), place.name)
            counts[place] = (_write_zip if _is_zip(place) else _write_folder)(wanted[place], draft)
        for place, draft in drafts.items():
            if place.is_dir():
                place.rmdir()
            draft.rename(place)
    return counts


def _is_zip(place: Path) -> bool:
    return place.suffix.lower() == ".zip"


def _write_zip(files: Files, path: Path) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
        return len(archive.filelist)


def _write_folder(files: Files, folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        count += 1
    return count

"""What a cull delivers: the best originals, and star ratings as XMP sidecars."""

import io
import re
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from facemash.db import reading
from facemash.errors import Invalid
from facemash.services import media, rankings
from facemash.services.sets import PictureSet

REJECTED, UNRATED = -1, 0

_SIDECAR = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Facemash">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{}"/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)

Files = Iterable[tuple[str, bytes]]


class Frame(NamedTuple):
    id: str
    path: PurePosixPath
    stars: int


def frames(pictures: PictureSet, best: int) -> list[Frame]:
    """Every picture, best first, with the thrown-out ones last."""
    if pictures.arena:
        raise Invalid("An arena ranks contenders, so it has no best pictures to deliver.")
    ranked = rankings.afresh(pictures).rows
    stars = {
        row.id: _stars(row.rank, best, len(ranked)) if row.wins + row.losses + row.ties else UNRATED
        for row in ranked
    }
    rows = reading().all(
        "SELECT public_id, path FROM items WHERE set_id = ? ORDER BY id", pictures.id
    )
    paths = dict(zip((row[0] for row in rows), _distinct(row[1] for row in rows), strict=True))
    order = [public_id for public_id in {**stars, **paths} if public_id in paths]
    return [Frame(item, paths[item], stars.get(item, REJECTED)) for item in order]


def originals(ranked: list[Frame], best: int) -> Files:
    kept = [frame for frame in ranked if frame.stars != REJECTED][:best]
    return ((str(frame.path), media.original(frame.id)) for frame in kept)


def sidecars(ranked: list[Frame]) -> Files:
    """IMG.jpg.xmp for darktable and digiKam, and IMG.xmp for Adobe's and Capture One."""
    short = [frame.path.with_suffix(".xmp") for frame in ranked]
    claims = Counter(str(name).casefold() for name in short)
    for frame, name in zip(ranked, short, strict=True):
        content = _SIDECAR.format(frame.stars).encode()
        yield f"{frame.path}.xmp", content
        if frame.path.suffix and claims[str(name).casefold()] == 1:
            yield str(name), content


def as_zip(files: Files) -> Iterator[bytes]:
    """Streamed, holding one file at a time."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
            yield pipe.drain()
    yield pipe.drain()


def write(files: Files, place: Path) -> int:
    """Makes the zip or the folder `place`, whole or not at all. Returns the number of files."""
    place.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    with tempfile.TemporaryDirectory(dir=place.parent, prefix=".facemash-") as scratch:
        partial = Path(scratch, "result")
        if place.suffix.lower() == ".zip":
            with zipfile.ZipFile(partial, "w") as archive:
                for name, content in files:
                    archive.writestr(name, content)
                    count += 1
        else:
            partial.mkdir()
            for name, content in files:
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                (partial / name).write_bytes(content)
                count += 1
        if place.is_dir():
            place.rmdir()
        partial.rename(place)
    return count


def _stars(rank: int, best: int, total: int) -> int:
    if rank <= best:
        return 5 if rank <= max(1, best // 4) else 4
    if rank <= 2 * best:
        return 3
    return 2 if rank <= (total + 2 * best) // 2 else 1


def _distinct(paths: Iterable[str]) -> Iterator[PurePosixPath]:
    """Names that every file system takes, and that differ by more than letter case."""
    taken = set()
    for written in paths:
        path = candidate = PurePosixPath(*map(_portable, written.split("/")))
        number = 1
        while str(candidate).casefold() in taken:
            number += 1
            candidate = path.with_stem(f"{path.stem} ({number})")
        taken.add(str(candidate).casefold())
        yield candidate


def _portable(part: str) -> str:
    name = re.sub(r'[<>:"\\|?*]', "_", part).rstrip(". ") or "_"
    # File systems stop at 255 bytes. The end is kept, since it holds the extension.
    name = name.encode()[-240:].decode(errors="ignore")
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: bytes, /) -> int:  # type: ignore[override]
        self._chunks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)

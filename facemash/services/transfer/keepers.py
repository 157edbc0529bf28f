"""What a cull delivers: the best originals, and star ratings as XMP sidecars."""

import re
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from sqlalchemy import select
from zipstream import ZipStream

from facemash.db import db
from facemash.db.models import Item
from facemash.errors import Conflict, Invalid, NotFound
from facemash.rating.certainty import assess
from facemash.services.items import measuring, media
from facemash.services.ranking import standings
from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.services.transfer import shoot
from facemash.storage import FileMissing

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


def frames(picture_set: PictureSet, best: int) -> list[Frame]:
    """Every picture, best first, with the thrown-out ones last."""
    picture_set.kind.require_pictures_ranked()
    is_local = picture_set.slug == site().settings.get("CULL_SLUG")
    # Given to a cull's server, since files may change while its page is open.
    if is_local and (folder := site().settings.get("CULL_FOLDER")):
        shoot.follow(picture_set, Path(folder))
    measuring.measure_missing(picture_set.slug)
    ranked = standings.refitted(picture_set).rows
    stars = {
        row.id: _stars(row.rank, best, len(ranked)) if row.wins + row.losses + row.ties else UNRATED
        for row in ranked
    }
    absent = shoot.absent()
    query = select(Item.id, Item.public_id, Item.path).filter_by(set_id=picture_set.id)
    rows = [row for row in db.session.execute(query.order_by(Item.id)) if row.id not in absent]
    # A local shoot's names suit this computer already, and a sidecar must match its file's.
    names = _distinct(row.path if is_local else _portable(row.path) for row in rows)
    paths = dict(zip((row.public_id for row in rows), names, strict=True))
    order = [public_id for public_id in {**stars, **paths} if public_id in paths]
    return [Frame(item, paths[item], stars.get(item, REJECTED)) for item in order]


def is_settled(picture_set: PictureSet, best: int) -> bool:
    """Whether more votes would hardly change which pictures are the best."""
    records = standings.refitted(picture_set).scores.records
    if len(records) <= best:
        return True
    score, sd, games = records["score"], records["sd"], records["games"]
    progress = assess(score, sd, games, mode="top", top_k=best, rng=np.random.default_rng(0))
    return progress.verdict in ("settled", "too_close")


def originals(ranked: list[Frame], best: int) -> Files:
    left = [frame for frame in ranked if frame.stars != REJECTED]
    if not left:
        raise Conflict("No picture is left to deliver: there are none, or all were thrown out.")
    chosen_by_throwing = len(left) < len(ranked) and len(left) <= best
    if not chosen_by_throwing and all(frame.stars == UNRATED for frame in left):
        raise Conflict("There are no votes yet, so no picture is better than another. Vote first.")
    return ((str(frame.path), _original(frame)) for frame in left[:best])


def _original(frame: Frame) -> bytes:
    try:
        return media.original(frame.id)
    except FileMissing as error:
        raise NotFound(
            f"The original of {frame.path} is missing from the store. "
            "Restore it from a backup, or hide that picture."
        ) from error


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


def _stars(rank: int, best: int, total: int) -> int:
    if rank <= best:
        return 5 if rank <= max(1, best // 4) else 4
    if rank <= 2 * best:
        return 3
    return 2 if rank <= (total + 2 * best) // 2 else 1


def _distinct(paths: Iterable[str]) -> Iterator[PurePosixPath]:
    """Names that differ by more than letter case."""
    taken = set()
    for written in paths:
        path = candidate = PurePosixPath(written)
        number = 1
        while str(candidate).casefold() in taken:
            number += 1
            candidate = path.with_stem(f"{path.stem} ({number})")
        taken.add(str(candidate).casefold())
        yield candidate


def _portable(path: str) -> str:
    """A name that every file system takes."""
    return "/".join(map(_portable_part, path.split("/")))


def _portable_part(part: str) -> str:
    name = re.sub(r'[<>:"\\|?*]', "_", part).rstrip(". ") or "_"
    # File systems stop at 255 bytes. The end is kept, since it holds the extension.
    name = name.encode()[-240:].decode(errors="ignore")
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name

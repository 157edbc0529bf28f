"""Adds pictures to a set. Files are stored before their row, so no item ever lacks them."""

import hashlib
import os
import secrets
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import select

from facemash.db import Sql, db
from facemash.db.models import Contender, Item
from facemash.errors import Conflict, Unavailable
from facemash.imaging import Limits, Refused, render
from facemash.intake import Entry
from facemash.intake.names import clean_path, is_junk
from facemash.services import sets
from facemash.services.background import lower_priority
from facemash.services.items import arena_contents, media
from facemash.services.items.arena_layout import Layout, is_prompts_file
from facemash.services.sets import PictureSet, prompts
from facemash.services.site import site
from facemash.storage import Store
from facemash.text import picture_name
from facemash.votefiles import VoteFileError

_RENDERERS = min(os.cpu_count() or 1, 4)
_BYTES_IN_FLIGHT = 96 * 2**20
# An ordinary item's id starts with this much of its content's digest, which lets an import
# recognise the same picture in another set.
FINGERPRINT = 12


class Outcome(NamedTuple):
    """`status` is added, replaced, duplicate, rejected or, for a prompts.csv, prompts."""

    status: str
    filename: str
    id: str = ""
    title: str = ""
    reason: str = ""


class _Upload(NamedTuple):
    path: str
    title: str
    contender: str | None
    sha256: str
    identity: str
    public_id: str
    # The id of the item whose files this replaces.
    replaces: int | None = None


class _Rendering(NamedTuple):
    upload: _Upload
    size: Future[tuple[int, int]]
    weight: int


def add(
    picture_set: PictureSet, entries: Sequence[Entry], beside: Iterable[str] = ()
) -> Iterator[Outcome]:
    """One outcome for each entry, in order. Only a failing store or database stops the batch.

    `beside` has paths from the same upload that travel in other requests; one for each folder is
    enough. An arena's prompts.csv is read last, when its names can be checked.
    """
    if not picture_set.arena:
        yield from _add_pictures(picture_set, entries, None, {})
        return
    paths = [*(entry.path for entry in entries), *map(clean_path, beside)]
    layout = Layout(
        (path for path in paths if not is_junk(path)), arena_contents.folders(picture_set)
    )
    outputs = [entry for entry in entries if not is_prompts_file(entry.path)]
    yield from _add_pictures(picture_set, outputs, layout, {})
    yield from (
        _add_prompts(picture_set, entry) for entry in entries if is_prompts_file(entry.path)
    )


def add_or_replace(
    picture_set: PictureSet, entries: Sequence[Entry], replacing: Mapping[Entry, int]
) -> Iterator[Outcome]:
    """An entry in `replacing` becomes the picture of that item, which keeps its votes."""
    return _add_pictures(picture_set, entries, None, replacing)


def _add_prompts(picture_set: PictureSet, entry: Entry) -> Outcome:
    try:
        names = prompts.save(picture_set, entry.read())
    except (Refused, VoteFileError) as refusal:
        return Outcome("rejected", entry.path, reason=str(refusal))
    matched = len(prompts.match(arena_contents.prompt_names(picture_set), names))
    reason = f"Names that match a picture so far: {matched:,} of {len(names):,}."
    return Outcome("prompts", entry.path, reason="" if matched == len(names) else reason)


def _add_pictures(
    picture_set: PictureSet,
    entries: Iterable[Entry],
    layout: Layout | None,
    replacing: Mapping[Entry, int],
) -> Iterator[Outcome]:
    queue: deque[Outcome | _Rendering] = deque()
    try:
        for entry in entries:
            while len(queue) > 2 * _RENDERERS or (
                queue and _weight(queue) + entry.size > _BYTES_IN_FLIGHT
            ):
                yield _finish(picture_set, queue.popleft())
            queue.append(_start(picture_set, entry, layout, replacing.get(entry)))
        while queue:
            yield _finish(picture_set, queue.popleft())
    finally:
        for job in queue:
            if isinstance(job, _Rendering) and not job.size.cancel():
                job.size.exception()
                _discard(job.upload.public_id)


def _weight(queue: Iterable[Outcome | _Rendering]) -> int:
    return sum(job.weight for job in queue if isinstance(job, _Rendering))


def _renderers() -> ThreadPoolExecutor:
    """Shared by all uploads, so that several at once cannot crowd out the votes."""
    return ThreadPoolExecutor(_RENDERERS, "render", initializer=lower_priority)


def _start(
    picture_set: PictureSet, entry: Entry, layout: Layout | None, replaces: int | None
) -> Outcome | _Rendering:
    try:
        data = entry.read()
        contender = layout.contender(entry.path) if layout else None
    except Refused as refusal:
        return Outcome("rejected", entry.path, reason=str(refusal))
    upload = _describe(entry.path, contender, data)._replace(replaces=replaces)
    if repeat := _repeat(picture_set, upload):
        return repeat
    job = site().shared(_renderers).submit(_store, site().store, upload, data, media.limits())
    return _Rendering(upload, job, len(data))


def _describe(path: str, contender: str | None, data: bytes) -> _Upload:
    title = _title(path)
    sha256 = hashlib.sha256(data).hexdigest()
    if contender is None:
        public_id = sha256[:FINGERPRINT] + secrets.token_hex(6)
        return _Upload(path, title, None, sha256, sha256, public_id)
    identity = hashlib.sha256(f"{contender}/{title}".encode()).hexdigest()
    return _Upload(path, title, contender, sha256, identity, secrets.token_hex(12))


def _repeat(picture_set: PictureSet, upload: _Upload) -> Outcome | None:
    held = db.session.execute(
        select(Item.sha256, Item.path).filter_by(set_id=picture_set.id, identity=upload.identity)
    ).first()
    if held is None:
        return None
    if held.sha256 == upload.sha256:
        return Outcome("duplicate", upload.path)
    reason = (
        f"{upload.contender} already has another picture for this prompt, {held.path}. Delete "
        "that first or, if this is another contender's, give its folder another name."
    )
    return Outcome("rejected", upload.path, reason=reason)


def _store(store: Store, upload: _Upload, data: bytes, limits: Limits) -> tuple[int, int]:
    rendered = render(data, limits)
    for kind, content in {"original": data, **rendered.renditions}.items():
        store.put(media.file_key(upload.public_id, kind), content)
    return rendered.width, rendered.height


def _finish(picture_set: PictureSet, job: Outcome | _Rendering) -> Outcome:
    if isinstance(job, Outcome):
        return job
    upload = job.upload
    try:
        width, height = job.size.result()
    except Refused as refusal:
        return Outcome("rejected", upload.path, reason=str(refusal))
    except Unavailable:
        _discard(upload.public_id)
        raise
    outdated = None
    transaction = sets.editing if upload.replaces else sets.locked
    # If this transaction fails, its commit may still have happened: the files stay.
    with transaction(picture_set.slug) as (sql, now):
        if (now.id, now.arena) != (picture_set.id, picture_set.arena):
            raise Conflict("The set was replaced during the upload. Upload the files again.")
        if not (repeat := _repeat(now, upload)):
            if upload.replaces and (item := db.session.get(Item, upload.replaces)):
                outdated = item.public_id
                _replace(item, upload, width, height)
            else:
                _insert(sql, now, upload, width, height)
    if repeat:
        _discard(upload.public_id)
        return repeat
    if outdated:
        _discard(outdated)
    return Outcome("replaced" if outdated else "added", upload.path, upload.public_id, upload.title)


def _replace(item: Item, upload: _Upload, width: int, height: int) -> None:
    # A new id, since browsers keep a picture for a year and a backup trusts files not to change.
    db.session.get_one(Contender, item.contender_id).public_id = item.public_id = upload.public_id
    item.identity, item.sha256 = upload.identity, upload.sha256
    item.width, item.height = width, height
    move(item, upload.path)


def move(item: Item, path: str) -> None:
    """The title follows the file's name, unless someone has typed another. Not for an arena."""
    if item.title == _title(item.path):
        db.session.get_one(Contender, item.contender_id).title = item.title = _title(path)
    item.path = path


def _title(path: str) -> str:
    return picture_name(path) or "Untitled"


def _insert(sql: Sql, picture_set: PictureSet, upload: _Upload, width: int, height: int) -> None:
    contender_id = upload.contender and sql.value(
        "UPDATE contenders SET hidden = FALSE WHERE set_id = ? AND title = ? RETURNING id",
        *(picture_set.id, upload.contender),
    )
    if not contender_id:
        contender = Contender(
            set_id=picture_set.id,
            public_id=secrets.token_hex(12) if upload.contender else upload.public_id,
            title=upload.contender or upload.title,
            elo=picture_set.rule.start,
        )
        db.session.add(contender)
        db.session.flush()
        contender_id = contender.id
    item = Item(
        set_id=picture_set.id,
        contender_id=contender_id,
        public_id=upload.public_id,
        identity=upload.identity,
        sha256=upload.sha256,
        path=upload.path,
        title=upload.title,
        prompt=upload.title if upload.contender else None,
        width=width,
        height=height,
    )
    db.session.add(item)
    sql.run(
        "UPDATE sets SET revision = revision + 1, uploads = uploads + 1 WHERE id = ?",
        picture_set.id,
    )


def _discard(public_id: str) -> None:
    # What cannot be removed now is a stray file, which `facemash check` finds.
    with suppress(Unavailable):
        media.delete_files([public_id])

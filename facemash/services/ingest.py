"""Adds pictures to a set. Files are stored before their row, so no item ever lacks them."""

import hashlib
import os
import re
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from facemash.db import Sql, db, reading
from facemash.db.models import Contender, Item
from facemash.errors import Conflict, Unavailable
from facemash.imaging import Entry, Limits, Refused, render
from facemash.services import media, prompts, sets
from facemash.services.background import give_way
from facemash.services.sets import PictureSet
from facemash.services.site import site
from facemash.services.text import picture_name, storable
from facemash.storage import Store
from facemash.votefiles import VoteFileError

_RENDERERS = min(os.cpu_count() or 1, 4)
_BYTES_IN_FLIGHT = 96 * 2**20
# An ordinary item's id starts with this much of its content's digest, which lets an import
# recognise the same picture in another set.
FINGERPRINT = 12


class Outcome(NamedTuple):
    """`status` is added, duplicate, rejected or, for a prompts.csv that was read, prompts."""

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


class _Rendering(NamedTuple):
    upload: _Upload
    size: Future[tuple[int, int]]
    weight: int


def add(pictures: PictureSet, entries: Iterable[Entry]) -> Iterator[Outcome]:
    """One outcome for each entry, in order. Only a failing store or database stops the batch."""
    queue: deque[Outcome | _Rendering] = deque()
    try:
        for entry in entries:
            while len(queue) > 2 * _RENDERERS or (
                queue and _weight(queue) + entry.size > _BYTES_IN_FLIGHT
            ):
                yield _finish(pictures, queue.popleft())
            queue.append(_start(pictures, entry))
        while queue:
            yield _finish(pictures, queue.popleft())
    finally:
        for job in queue:
            if isinstance(job, _Rendering) and not job.size.cancel():
                job.size.exception()
                _discard(job.upload)


def _weight(queue: Iterable[Outcome | _Rendering]) -> int:
    return sum(job.weight for job in queue if isinstance(job, _Rendering))


def _renderers() -> ThreadPoolExecutor:
    """Shared by all uploads, so that several at once cannot crowd out the votes."""
    return ThreadPoolExecutor(_RENDERERS, "render", initializer=give_way)


def _start(pictures: PictureSet, entry: Entry) -> Outcome | _Rendering:
    try:
        data = entry.read()
        if pictures.arena and PurePosixPath(entry.path).name.lower() == "prompts.csv":
            prompts.save(pictures, data)
            return Outcome("prompts", entry.path)
        upload = _describe(pictures, entry.path, data)
    except (Refused, VoteFileError) as refusal:
        return Outcome("rejected", entry.path, reason=str(refusal))
    if repeat := _repeat(reading(), pictures, upload):
        return repeat
    job = site().shared(_renderers).submit(_store, site().store, upload, data, media.limits())
    return _Rendering(upload, job, len(data))


def _describe(pictures: PictureSet, path: str, data: bytes) -> _Upload:
    title = picture_name(path) or "Untitled"
    sha256 = hashlib.sha256(data).hexdigest()
    if not pictures.arena:
        public_id = sha256[:FINGERPRINT] + secrets.token_hex(6)
        return _Upload(path, title, None, sha256, sha256, public_id)
    # A zip inside a folder stands in the path as a folder of its own.
    contender = storable(re.sub(r"(?i)\.zip$", "", PurePosixPath(path).parent.name))[:200]
    if not contender:
        raise Refused(
            "In an arena each picture is named contender/prompt.ext. Put it in a folder with "
            "its contender's name, and upload the folders or a zip of them."
        )
    identity = hashlib.sha256(f"{contender}/{title}".encode()).hexdigest()
    return _Upload(path, title, contender, sha256, identity, secrets.token_hex(12))


def _repeat(sql: Sql, pictures: PictureSet, upload: _Upload) -> Outcome | None:
    held = sql.value(
        "SELECT sha256 FROM items WHERE set_id = ? AND identity = ?", pictures.id, upload.identity
    )
    if held is None:
        return None
    if held == upload.sha256:
        return Outcome("duplicate", upload.path)
    reason = f"{upload.contender} already has another picture for this prompt. Delete that first."
    return Outcome("rejected", upload.path, reason=reason)


def _store(store: Store, upload: _Upload, data: bytes, limits: Limits) -> tuple[int, int]:
    rendered = render(data, limits)
    for kind, content in {"original": data, **rendered.renditions}.items():
        store.put(media.file_key(upload.public_id, kind), content)
    return rendered.width, rendered.height


def _finish(pictures: PictureSet, job: Outcome | _Rendering) -> Outcome:
    if isinstance(job, Outcome):
        return job
    upload = job.upload
    try:
        width, height = job.size.result()
    except Refused as refusal:
        return Outcome("rejected", upload.path, reason=str(refusal))
    except Unavailable:
        _discard(upload)
        raise
    # If this transaction fails, its commit may still have happened: the files stay.
    with sets.locked(pictures.slug) as (sql, now):
        if (now.id, now.arena) != (pictures.id, pictures.arena):
            raise Conflict("The set was replaced during the upload. Upload the files again.")
        if not (repeat := _repeat(sql, now, upload)):
            _insert(sql, now, upload, width, height)
    if repeat:
        _discard(upload)
    return repeat or Outcome("added", upload.path, upload.public_id, upload.title)


def _insert(sql: Sql, pictures: PictureSet, upload: _Upload, width: int, height: int) -> None:
    contender_id = upload.contender and sql.value(
        "UPDATE contenders SET hidden = FALSE WHERE set_id = ? AND title = ? RETURNING id",
        *(pictures.id, upload.contender),
    )
    if not contender_id:
        contender = Contender(
            set_id=pictures.id,
            public_id=secrets.token_hex(12) if upload.contender else upload.public_id,
            title=upload.contender or upload.title,
            elo=pictures.rule.start,
        )
        db.session.add(contender)
        db.session.flush()
        contender_id = contender.id
    item = Item(
        set_id=pictures.id,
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
        "UPDATE sets SET revision = revision + 1, uploads = uploads + 1 WHERE id = ?", pictures.id
    )


def _discard(upload: _Upload) -> None:
    # What cannot be removed now is a stray file, which `facemash check` finds.
    with suppress(Unavailable):
        media.delete_files([upload.public_id])

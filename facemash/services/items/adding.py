"""Adds pictures to a set. Files are stored before their row, so no item ever lacks them."""

import dataclasses
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import select

from facemash.db import db
from facemash.db.models import Item
from facemash.errors import Conflict, Problem, Unavailable
from facemash.imaging import Limits, Refused, Rendered, render
from facemash.imaging.files.metadata import embedded_labels
from facemash.intake import SourceFile
from facemash.intake.names import clean_path, is_junk
from facemash.services import sets
from facemash.services.background import lower_priority, release_connection
from facemash.services.items import arena_contents, media
from facemash.services.items.arena_layout import Layout, is_prompts_file
from facemash.services.items.upload import Upload, describe, insert, replace
from facemash.services.sets import PictureSet, prompts
from facemash.services.site import site
from facemash.storage import Store
from facemash.text import one_line
from facemash.votefiles import VoteFileError

NO_PICTURES = (
    "Nothing was added: there were no pictures in that. Hidden files, system files and sidecars "
    "such as .xmp and .json are left out."
)
_RENDERERS = min(os.cpu_count() or 1, 4)
_BYTES_IN_FLIGHT = 96 * 2**20


class Outcome(NamedTuple):
    """`status` is added, replaced, duplicate, rejected or, for a prompts.csv, prompts."""

    status: str
    filename: str
    id: str = ""
    title: str = ""
    reason: str = ""


class _Rendering(NamedTuple):
    upload: Upload
    stored: Future[Rendered]
    weight: int
    # The id of the item whose files this replaces.
    replaces: int | None


def add(
    picture_set: PictureSet,
    files: Sequence[SourceFile],
    beside: Iterable[str] = (),
    own_labels: bool = False,
) -> Iterator[Outcome]:
    """One outcome for each file, in order. Only a failing store or database stops the batch.

    `beside` has paths from the same upload that travel in other requests; one for each folder is
    enough. An arena's prompts.csv is read last, when its names can be checked. With `own_labels`,
    a gallery's titles and credits come from the pictures' own fields, where they have them.
    """
    if not picture_set.kind.has_prompts:
        yield from _add_pictures(picture_set, files, None, {}, own_labels)
        return
    paths = [*(file.path for file in files), *map(clean_path, beside)]
    layout = Layout(
        (path for path in paths if not is_junk(path)), arena_contents.folders(picture_set)
    )
    outputs = [file for file in files if not is_prompts_file(file.path)]
    yield from _add_pictures(picture_set, outputs, layout, {})
    yield from (_add_prompts(picture_set, file) for file in files if is_prompts_file(file.path))


def add_or_replace(
    picture_set: PictureSet, files: Sequence[SourceFile], replacing: Mapping[SourceFile, int]
) -> Iterator[Outcome]:
    """A file in `replacing` becomes the picture of that item, which keeps its votes."""
    return _add_pictures(picture_set, files, None, replacing)


def add_alone(
    picture_set: PictureSet,
    file: SourceFile,
    limits: Limits,
    settle: Callable[[PictureSet, Item], None],
) -> Outcome:
    """One picture from a visitor. It stays on disk until a renderer is free for it.

    `settle` has the new row before anyone can see it, and undoes the whole by raising a Problem.
    """
    release_connection()
    with site().shared(_turns):
        job = _start(picture_set, file, None, None, limits)
        release_connection()
        return _finish(picture_set, job, settle)


def _turns() -> threading.Semaphore:
    """Visitors get half the renderers at most, which leaves a processor to the votes."""
    return threading.Semaphore(max(1, _RENDERERS // 2))


def _add_prompts(picture_set: PictureSet, file: SourceFile) -> Outcome:
    try:
        names = prompts.save(picture_set, file.read())
    except (Refused, VoteFileError) as refusal:
        return Outcome("rejected", file.path, reason=str(refusal))
    matched = len(prompts.match(arena_contents.prompt_names(picture_set), names))
    reason = f"Names that match a picture so far: {matched:,} of {len(names):,}."
    return Outcome("prompts", file.path, reason="" if matched == len(names) else reason)


def _add_pictures(
    picture_set: PictureSet,
    files: Iterable[SourceFile],
    layout: Layout | None,
    replacing: Mapping[SourceFile, int],
    own_labels: bool = False,
) -> Iterator[Outcome]:
    limits = media.limits()
    queue: deque[Outcome | _Rendering] = deque()
    try:
        for file in files:
            while len(queue) > 2 * _RENDERERS or (
                queue and _weight(queue) + file.size > _BYTES_IN_FLIGHT
            ):
                yield _finish(picture_set, queue.popleft())
            queue.append(_start(picture_set, file, layout, replacing.get(file), limits, own_labels))
        while queue:
            yield _finish(picture_set, queue.popleft())
    finally:
        for job in queue:
            if isinstance(job, _Rendering) and not job.stored.cancel():
                job.stored.exception()
                media.discard([job.upload.public_id])


def _weight(queue: Iterable[Outcome | _Rendering]) -> int:
    return sum(job.weight for job in queue if isinstance(job, _Rendering))


def _renderers() -> ThreadPoolExecutor:
    """Shared by all uploads, so that several at once cannot crowd out the votes."""
    return ThreadPoolExecutor(_RENDERERS, "render", initializer=lower_priority)


def _start(
    picture_set: PictureSet,
    file: SourceFile,
    layout: Layout | None,
    replaces: int | None,
    limits: Limits,
    own_labels: bool = False,
) -> Outcome | _Rendering:
    try:
        data = file.read()
        contender = layout.contender(file.path) if layout else None
    except Refused as refusal:
        return Outcome("rejected", file.path, reason=str(refusal))
    upload = describe(file.path, contender, data)
    if repeat := _repeat(picture_set, upload):
        return repeat
    if own_labels:
        title, credit = (one_line(text)[:200] for text in embedded_labels(data, limits))
        upload = upload._replace(title=title or upload.title, credit=credit)
    exact = picture_set.display == "exact"
    job = site().shared(_renderers).submit(_store, site().store, upload, data, limits, exact)
    return _Rendering(upload, job, len(data), replaces)


def _repeat(picture_set: PictureSet, upload: Upload) -> Outcome | None:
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


def _store(store: Store, upload: Upload, data: bytes, limits: Limits, exact: bool) -> Rendered:
    rendered = render(data, limits, exact)
    for kind, content in {"original": data, **rendered.renditions}.items():
        store.put(media.file_key(upload.public_id, kind), content)
    return dataclasses.replace(rendered, renditions={})


def _finish(
    picture_set: PictureSet,
    job: Outcome | _Rendering,
    settle: Callable[[PictureSet, Item], None] | None = None,
) -> Outcome:
    if isinstance(job, Outcome):
        return job
    upload = job.upload
    try:
        stored = job.stored.result()
    except Refused as refusal:
        return Outcome("rejected", upload.path, reason=str(refusal))
    except Unavailable:
        media.discard([upload.public_id])
        raise
    outdated = None
    transaction = sets.changing if job.replaces or settle else sets.locking
    with _discarding_if_refused(upload), transaction(picture_set.slug) as now:
        if (now.id, now.kind, now.display) != (
            picture_set.id,
            picture_set.kind,
            picture_set.display,
        ):
            raise Conflict(
                "The set was replaced or changed during the upload. Upload the files again."
            )
        if not (repeat := _repeat(now, upload)):
            if job.replaces and (item := db.session.get(Item, job.replaces)):
                outdated = item.public_id
                replace(item, upload, stored.width, stored.height)
            else:
                insert(now, upload, stored.width, stored.height)
                if settle:
                    added = select(Item).filter_by(public_id=upload.public_id)
                    settle(now, db.session.scalars(added).one())
    if repeat:
        media.discard([upload.public_id])
        return repeat
    if outdated:
        media.discard([outdated])
    status = "replaced" if outdated else "added"
    return Outcome(status, upload.path, upload.public_id, upload.title, stored.note)


@contextmanager
def _discarding_if_refused(upload: Upload) -> Iterator[None]:
    """After any other failure the commit may still have happened, so the files stay."""
    try:
        yield
    except Problem:
        media.discard([upload.public_id])
        raise

"""Streamed files, for the pages and the API alike."""

from collections.abc import Iterator

from flask import Response, stream_with_context

from facemash.services import exports, selects
from facemash.services.sets import PictureSet
from facemash.web import identity


def table(pictures: PictureSet, name: str, file_format: str) -> Response:
    chunks = exports.export(pictures, name, file_format, not identity.is_maintainer())
    filename = f"{pictures.slug}-{name}.{file_format}"
    return _attachment(chunks, filename, exports.MEDIA_TYPES[file_format])


def delivery(pictures: PictureSet, kind: str, best: int) -> Response:
    ranked = selects.frames(pictures, best)
    files = selects.originals(ranked, best) if kind == "originals" else selects.sidecars(ranked)
    return _attachment(selects.as_zip(files), f"{pictures.slug}-{kind}.zip", "application/zip")


def _attachment(chunks: Iterator[bytes], filename: str, mimetype: str) -> Response:
    response = Response(stream_with_context(chunks), mimetype=mimetype)
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response

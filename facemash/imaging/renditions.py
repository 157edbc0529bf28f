"""The pictures that visitors are served."""

import functools
import io
import logging
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from PIL import Image

from facemash.imaging.files.damage import explain
from facemash.imaging.files.formats import picture_format
from facemash.imaging.files.headers import Header, has_more_pages, open_image, read_header
from facemash.imaging.limits import UNLIMITED, Limits, Refused, check_file_size, describe_pixels
from facemash.imaging.memory import DECODING_BUDGET
from facemash.imaging.pixels.animation import Animation
from facemash.imaging.pixels.decoding import decode_still
from facemash.imaging.pixels.encoding import (
    LOSSLESS_SETTINGS,
    encode_detail,
    encode_rendition,
    encode_webp,
    is_graphic,
)
from facemash.imaging.pixels.scaling import shrink
from facemash.imaging.sizes import MOST_LOSSLESS_PIXELS, SIZES, detail_size, rendition_size

_log = logging.getLogger(__name__)

_Result = TypeVar("_Result")

_ENCODING_BYTES_PER_PIXEL = 16
_DETAIL_BYTES_PER_PIXEL = 24  # allows for lossless encoding
_LOSSY_FORMATS = ("JPEG", "HEIC")
_CARD_EDGE = 1200
_CARD_GROUND = (160, 160, 160, 255)  # both black and white artwork show on it
_FIRST_PAGE_ONLY = "This TIFF has several pages, and only the first was taken."
_PILLOW_MODULES = r"PIL\."


@dataclass(frozen=True)
class Rendered:
    width: int
    height: int
    renditions: dict[str, bytes]
    # What was left out of it, as a sentence.
    note: str = ""


def render(data: bytes, limits: Limits, exact: bool = False) -> Rendered:
    """Upright sRGB WebP renditions, one for each of SIZES, and the original's upright size.

    With `exact`, all but the thumbnail keep every pixel.
    """
    job = _render_exactly if exact else _render

    def noting_pages(data: bytes, header: Header) -> Rendered:
        note = _FIRST_PAGE_ONLY if has_more_pages(data, header.format) else ""
        return replace(job(data, header), note=note)

    return _guarded(noting_pages, data, limits)


def render_detail(data: bytes, limits: Limits) -> bytes:
    """A WebP at full resolution, for judging focus. An animation gives its large rendition."""
    return _guarded(_render_detail, data, limits)


def render_card(rendition: bytes) -> bytes:
    """A JPEG of a rendition's first frame, for the link previews that cannot show WebP."""
    # A rendition is our own work, made from a picture that was within the limits.
    return _guarded(_render_card, rendition, UNLIMITED)


def _guarded(job: Callable[[bytes, Header], _Result], data: bytes, limits: Limits) -> _Result:
    format = picture_format(data)
    check_file_size(len(data), limits)
    _ignore_pillow_warnings()
    try:
        return job(data, read_header(data, format, limits))
    except Refused:
        raise
    except Exception as error:  # decoders raise almost anything on bad input
        _log.debug("Could not render a %s file", format, exc_info=True)
        reason = explain(error, format, data)
    # Raised out here so that the decoder's traceback, and the pixels it holds, can go.
    raise Refused(reason)


def _ignore_pillow_warnings() -> None:
    """Pillow warns about odd metadata, and `catch_warnings` is not safe among threads."""
    categories = (UserWarning, Image.DecompressionBombWarning)
    in_front = {entry[2] for entry in warnings.filters[:2] if entry[0] == "ignore"}
    for category in set(categories) - in_front:
        warnings.filterwarnings("ignore", category=category, module=_PILLOW_MODULES)


def _render(data: bytes, header: Header) -> Rendered:
    width, height = rendition_size(*header.size, "large")
    working_bytes = width * height * _ENCODING_BYTES_PER_PIXEL
    with DECODING_BUDGET.reserve(len(data) + header.decoding_bytes + working_bytes):
        if header.frames > 1:
            return _render_animation(data, header)
        return _render_still(data, header)


def _render_still(data: bytes, header: Header) -> Rendered:
    image, original = decode_still(data, header, functools.partial(rendition_size, size="large"))
    graphic = header.format not in _LOSSY_FORMATS and is_graphic(image)
    renditions = {}
    for size in reversed(SIZES):
        # Each is made from the one before, which is far quicker than from the original.
        image = shrink(image, rendition_size(*original, size), image.size)
        renditions[size] = encode_rendition(image, size, graphic)
    return Rendered(*original, {size: renditions[size] for size in SIZES})


def _render_exactly(data: bytes, header: Header) -> Rendered:
    if header.frames > 1 or detail_size(*header.size, transparent=True) != header.size:
        raise Refused(
            "This set shows every pixel, so it takes still pictures of up to "
            f"{describe_pixels(MOST_LOSSLESS_PIXELS)} and 16,383 pixels a side."
        )
    working_bytes = math.prod(header.size) * _DETAIL_BYTES_PER_PIXEL
    with DECODING_BUDGET.reserve(len(data) + header.decoding_bytes + working_bytes):
        image, size = decode_still(data, header, lambda width, height: (width, height))
        whole = encode_webp(image, **LOSSLESS_SETTINGS)
        small = shrink(image, rendition_size(*size, "thumbnail"), size)
        thumbnail = encode_rendition(small, "thumbnail", is_graphic(small))
    return Rendered(*size, dict.fromkeys(SIZES, whole) | {"thumbnail": thumbnail})


def _render_animation(data: bytes, header: Header) -> Rendered:
    animation = Animation(data, header)
    encode = functools.cache(animation.encode)  # a small animation's renditions are all the same
    renditions = {size: encode(rendition_size(*animation.size, size)) for size in SIZES}
    return Rendered(*animation.size, renditions)


def _render_detail(data: bytes, header: Header) -> bytes:
    width, height = detail_size(*header.size)
    working_bytes = width * height * _DETAIL_BYTES_PER_PIXEL
    with DECODING_BUDGET.reserve(len(data) + header.decoding_bytes + working_bytes):
        if header.frames > 1:
            animation = Animation(data, header)
            return animation.encode(rendition_size(*animation.size, "large"))
        image, _ = decode_still(data, header, detail_size)
        if image.mode == "RGBA":
            image = shrink(image, detail_size(*image.size, transparent=True), image.size)
        return encode_detail(image, header.format not in _LOSSY_FORMATS and is_graphic(image))


def _render_card(data: bytes, header: Header) -> bytes:
    with DECODING_BUDGET.reserve(header.decoding_bytes):
        image = open_image(data, header.format).convert("RGBA")
        image.thumbnail((_CARD_EDGE, _CARD_EDGE), Image.Resampling.LANCZOS)
        card = Image.alpha_composite(Image.new("RGBA", image.size, _CARD_GROUND), image)
        buffer = io.BytesIO()
        card.convert("RGB").save(buffer, "JPEG", quality=85, optimize=True)
        return buffer.getvalue()

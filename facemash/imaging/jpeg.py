"""JPEG's particulars: decoding at a fraction of the size, and files that end too soon."""

import io
import math

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from .sizes import Size

_END_OF_IMAGE = b"\xff\xd9"
_MISSING_DATA_GREYS = (127, 128)


def draft(image: JpegImageFile, wanted: Size) -> tuple[float, float]:
    """Have the decoder skip the detail that `wanted` has no room for.

    Returns the picture's exact extent at that scale, where the last pixel may be a part one.
    """
    width, height = image.size
    divisor = _divisor(image.size, wanted)
    image.draft(None, (width // divisor, height // divisor))
    return width / divisor, height / divisor


def bytes_per_pixel(image: JpegImageFile, wanted: Size) -> float:
    decoded = (1 if image.mode == "L" else 4) / _divisor(image.size, wanted) ** 2
    if not image.info.get("progressive"):
        return decoded
    # A progressive file keeps two bytes for every sample, whatever the size asked for.
    samples = [across * down for _, across, down, _ in image.layer]
    return decoded + 2 * sum(samples) / max(samples)


def ends_early(data: bytes, decoded: Image.Image) -> bool:
    """Whether the data stops short in one of the ways that libjpeg quietly covers up."""
    stream = io.BytesIO(data)
    JpegImageFile(stream)  # reads past the metadata, whose thumbnail has an end marker too
    end = data.find(_END_OF_IMAGE, stream.tell())
    if end < 0:
        # An interrupted download can leave zeros, and those decode as stripes.
        return data.endswith(bytes(64))
    corner = decoded.crop((decoded.width - 1, decoded.height - 1, *decoded.size)).tobytes()
    if any(value not in _MISSING_DATA_GREYS for value in corner):
        return False
    # The picture may really have a grey corner. Only one that lacks data changes when given more.
    return _preview(data) != _preview(data[:end] + bytes(range(255)) + _END_OF_IMAGE)


def _preview(data: bytes) -> bytes:
    image = JpegImageFile(io.BytesIO(data))
    image.draft(None, (1, 1))
    return image.tobytes()


def _divisor(size: Size, wanted: Size) -> int:
    for divisor in (8, 4, 2):
        covers = all(math.ceil(size[axis] / divisor) >= wanted[axis] for axis in (0, 1))
        if covers and min(size) >= divisor:
            return divisor
    return 1

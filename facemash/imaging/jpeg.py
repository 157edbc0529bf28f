"""JPEG's particulars: decoding at a fraction of the size, and files that end too soon."""

import io
import math

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from facemash.imaging.sizes import Size

_END_OF_IMAGE = b"\xff\xd9"
_MISSING_DATA_GREYS = (127, 128)
_ZEROS = bytes(64)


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


def with_end_marker(data: bytes) -> bytes:
    """Some cameras write every row but no end marker. Browsers do not mind, but Pillow does."""
    if _find_end(data) >= 0 or data.endswith(_ZEROS):
        return data
    ended = data + _END_OF_IMAGE
    preview = _preview(ended)
    # A progressive file that lacks its last scans is blurred, and shows no other sign.
    if preview.info.get("progressive") or _has_grey_corner(preview) or _wants_more(data):
        raise EOFError("the file stops before the last row")
    return ended


def ends_early(data: bytes, decoded: Image.Image) -> bool:
    """Whether the data stops short in one of the ways that libjpeg quietly covers up."""
    end = _find_end(data)
    if end < 0:
        # An interrupted download can leave zeros, and those decode as stripes.
        return data.endswith(_ZEROS)
    # The picture may really have a grey corner.
    return _has_grey_corner(decoded) and _wants_more(data[:end])


def _find_end(data: bytes) -> int:
    stream = io.BytesIO(data)
    JpegImageFile(stream)  # reads past the metadata, whose thumbnail has an end marker too
    return data.find(_END_OF_IMAGE, stream.tell())


def _has_grey_corner(image: Image.Image) -> bool:
    corner = image.crop((image.width - 1, image.height - 1, *image.size)).tobytes()
    return all(value in _MISSING_DATA_GREYS for value in corner)


def _wants_more(unended: bytes) -> bool:
    """Only a picture that lacks data changes when it is given more."""
    as_it_is, with_more = (
        _preview(unended + more + _END_OF_IMAGE).tobytes() for more in (b"", bytes(range(255)))
    )
    return as_it_is != with_more


def _preview(data: bytes) -> Image.Image:
    image = JpegImageFile(io.BytesIO(data))
    image.draft(None, (1, 1))
    return image


def _divisor(size: Size, wanted: Size) -> int:
    for divisor in (8, 4, 2):
        covers = all(math.ceil(size[axis] / divisor) >= wanted[axis] for axis in (0, 1))
        if covers and min(size) >= divisor:
            return divisor
    return 1

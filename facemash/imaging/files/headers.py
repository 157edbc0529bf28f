"""What decoding a picture would take, learnt and checked before any pixel is allocated."""

import io
import math
from dataclasses import dataclass

import pillow_heif
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    ImageFile,
    JpegImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from facemash.imaging.files import gif, jpeg, png, webp
from facemash.imaging.limits import Damaged, Limits, Refused, describe_pixels
from facemash.imaging.memory import DECODING_BUDGET
from facemash.imaging.sizes import Size, rendition_size

MAX_EDGE = 200_000
MAX_ANIMATION_PIXELS = 400_000_000

# Image.open would apply Pillow's process-wide pixel limit, and try formats we do not take.
# The plain JPEG reader also sees an MPO as what it is: a still with attachments.
_READERS: dict[str, type[ImageFile.ImageFile]] = {
    "JPEG": JpegImagePlugin.JpegImageFile,
    "GIF": GifImagePlugin.GifImageFile,
    "WebP": WebPImagePlugin.WebPImageFile,
    "AVIF": AvifImagePlugin.AvifImageFile,
    "TIFF": TiffImagePlugin.TiffImageFile,
    "BMP": BmpImagePlugin.BmpImageFile,
}

# Bytes for each pixel at the peak of decoding, the codec's own buffers included.
_WEBP_BYTES, _AVIF_BYTES, _HEIC_BYTES, _ANIMATION_BYTES = 16, 10, 8, 48


@dataclass(frozen=True)
class Header:
    format: str
    size: Size
    """As stored: width and height may yet swap places."""
    frames: int
    decoding_bytes: int

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]


def open_image(data: bytes, format: str) -> ImageFile.ImageFile:
    return png.open_png(data) if format == "PNG" else _READERS[format](io.BytesIO(data))


def read_header(data: bytes, format: str, limits: Limits) -> Header:
    size, frames, bytes_per_pixel = _measure(data, format, limits)
    if min(size) < 1:
        raise Damaged("no pixels")
    if frames > 1:
        bytes_per_pixel = _ANIMATION_BYTES
    header = Header(format, size, frames, math.ceil(size[0] * size[1] * bytes_per_pixel))
    _check_pixels(header, limits)
    _check_frames(header, limits)
    _check_memory(header)
    return header


def _measure(data: bytes, format: str, limits: Limits) -> tuple[Size, int, float]:
    """Size, frames and bytes a pixel. Pillow allocates as it opens PNG, GIF and WebP."""
    if format == "PNG":
        size, frames, bits = png.measure(data)
        # Pillow widens everything but 8-bit greys and palettes, at most to four bytes.
        return size, frames, 1 if bits <= 8 else 4
    if format == "GIF":
        return *gif.measure(data, limits.max_frames), 4
    if format == "WebP":
        return *webp.measure(data, limits.max_frames), _WEBP_BYTES
    if format == "HEIC":
        return pillow_heif.open_heif(io.BytesIO(data)).size, 1, _HEIC_BYTES
    image = open_image(data, format)
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        return image.size, 1, jpeg.bytes_per_pixel(image, rendition_size(*image.size, "large"))
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        _check_tiff_layout(image)
        return image.size, 1, _tiff_bytes_per_pixel(image)
    if isinstance(image, AvifImagePlugin.AvifImageFile):
        return image.size, image.n_frames, _AVIF_BYTES
    return image.size, 1, 4


def _check_tiff_layout(image: TiffImagePlugin.TiffImageFile) -> None:
    tags, names = image.tag_v2, ExifTags.Base
    is_planar = tags.get(names.PlanarConfiguration) == 2 and len(image.getbands()) > 1
    is_deep = max(tags.get(names.BitsPerSample, (1,))) > 8
    if is_planar and is_deep and image.info.get("compression") == "raw":
        raise ValueError("16-bit channels stored one after another, without compression")


def _tiff_bytes_per_pixel(image: TiffImagePlugin.TiffImageFile) -> float:
    tags, names = image.tag_v2, ExifTags.Base
    decoded = 1 if image.mode in ("1", "L", "P") else 4
    # Pillow turns a TIFF upright by copying it, and libtiff unpacks a whole strip at a time.
    turning = decoded if tags.get(names.Orientation, 1) != 1 else 0
    strip = 0.0
    if image.info.get("compression") != "raw":
        height = tags[names.ImageLength]
        rows = tags.get(names.TileLength) or min(tags.get(names.RowsPerStrip, height), height)
        strip = sum(tags.get(names.BitsPerSample, (1,))) / 8 * rows / height
    return decoded + max(turning, strip)


def _check_pixels(header: Header, limits: Limits) -> None:
    if header.pixels > limits.max_pixels:
        raise Refused(
            f"This picture has {describe_pixels(header.pixels)}, and the limit is "
            f"{describe_pixels(limits.max_pixels)}. Save a smaller copy."
        )
    if max(header.size) > MAX_EDGE:
        raise Refused(
            f"This picture is {max(header.size):,} pixels long, and the limit is {MAX_EDGE:,}. "
            "Save a smaller copy."
        )


def _check_frames(header: Header, limits: Limits) -> None:
    if header.frames <= 1:
        return
    if header.frames > limits.max_frames:
        raise Refused(
            f"This animation is over the limit of {limits.max_frames:,} frames. Shorten it."
        )
    if header.frames * header.pixels > MAX_ANIMATION_PIXELS:
        raise Refused(
            f"This animation has {describe_pixels(header.frames * header.pixels)} in all its "
            f"frames, and the limit is {describe_pixels(MAX_ANIMATION_PIXELS)}. "
            "Shorten it or save it at a smaller size."
        )


def _check_memory(header: Header) -> None:
    if header.decoding_bytes <= DECODING_BUDGET.capacity:
        return
    most = header.pixels * DECODING_BUDGET.capacity // header.decoding_bytes
    kind = "animation" if header.frames > 1 else "picture"
    alternative = "" if header.frames > 1 else ", or an ordinary (not progressive) JPEG"
    raise Refused(
        f"This {header.format} {kind} has {describe_pixels(header.pixels)}, and the limit for "
        f"its kind is {describe_pixels(most)}. Save a smaller copy{alternative}."
    )


def has_more_pages(data: bytes, format: str) -> bool:
    """Only a TIFF's first is taken. A preview or a mask is no page."""
    if format != "TIFF":
        return False
    image = TiffImagePlugin.TiffImageFile(io.BytesIO(data))
    directory = TiffImagePlugin.ImageFileDirectory_v2(data[: 16 if b"+" in data[2:4] else 8])
    directory.next = image.tag_v2.next
    stream = io.BytesIO(data)
    for _ in range(8):
        if not 0 < directory.next < len(data):
            break
        stream.seek(directory.next)
        directory.load(stream)
        if not directory.get(ExifTags.Base.NewSubfileType, 0) & 0b101:
            return True
    return False

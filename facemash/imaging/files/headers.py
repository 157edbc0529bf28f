"""What decoding a picture would take, learnt and checked before any pixel is allocated."""

import io
import sys
from dataclasses import dataclass, replace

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

from facemash.errors import translatable
from facemash.imaging.files import gif, jpeg, png
from facemash.imaging.limits import Damaged, Limits, Refused, describe_pixels
from facemash.imaging.sizes import Size, rendition_size

MAX_EDGE = 200_000
MAX_ANIMATION_PIXELS = 400_000_000
# Each is a pass over the whole picture. Encoders write about ten, and Chromium too stops at 100.
MAX_SCANS = 100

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
BYTES_PER_PIXEL = {"WebP": 16, "AVIF": 10, "HEIC": 8, "animation": 48}
_MOST_DECODING_BYTES = 520_000_000
# Rough processor time for one pixel: of each frame of an animation, and of each scan of a JPEG.
_FRAME_SECONDS, _SCAN_SECONDS = 2e-7, 3e-9


@dataclass(frozen=True)
class Header:
    format: str
    size: Size
    """As stored: width and height may yet swap places."""
    frames: int
    bytes_per_pixel: float
    # A progressive JPEG's.
    scans: int = 0
    # From a converter.
    note: str = ""
    is_drawing: bool = False

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def seconds(self) -> float:
        """For the passes after the first, which are what can make a small file slow."""
        return self.pixels * ((self.frames - 1) * _FRAME_SECONDS + self.scans * _SCAN_SECONDS)


def open_image(data: bytes, format: str) -> ImageFile.ImageFile:
    return png.open_png(data) if format == "PNG" else _READERS[format](io.BytesIO(data))


def most_pixels(bytes_per_pixel: float) -> int:
    return int(_MOST_DECODING_BYTES / bytes_per_pixel)


def pixels_taken() -> dict[str, int]:
    """Up to these, memory is no reason to refuse a still of the kind, however it is stored."""
    costliest = {"progressive JPEG": 8, "PNG": 4, **BYTES_PER_PIXEL}
    kinds = ("progressive JPEG", "HEIC", "PNG", "WebP")
    # An ordinary JPEG is decoded at a fraction of its size.
    return {"JPEG": sys.maxsize} | {kind: most_pixels(costliest[kind]) for kind in kinds}


def read_header(data: bytes, format: str, limits: Limits) -> Header:
    header = _measure(data, format, limits)
    if min(header.size) < 1:
        raise Damaged("no pixels")
    if header.frames > 1:
        header = replace(header, bytes_per_pixel=BYTES_PER_PIXEL["animation"])
    _check_pixels(header, limits)
    _check_passes(header, limits)
    return header


def _measure(data: bytes, format: str, limits: Limits) -> Header:
    """Pillow allocates as it opens PNG and GIF."""
    if format == "PNG":
        size, frames, bits = png.measure(data)
        # Pillow widens everything but 8-bit greys and palettes, at most to four bytes.
        return Header(format, size, frames, 1 if bits <= 8 else 4)
    if format == "GIF":
        return Header(format, *gif.measure(data, limits.max_frames), 4)
    if format == "HEIC":
        size = pillow_heif.open_heif(io.BytesIO(data)).size
        return Header(format, size, 1, BYTES_PER_PIXEL[format])
    image = open_image(data, format)
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        each = jpeg.bytes_per_pixel(image, rendition_size(*image.size, "large"))
        scans = jpeg.count_scans(data) if image.info.get("progressive") else 0
        return Header(format, image.size, 1, each, scans)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        _check_tiff_layout(image)
        return Header(format, image.size, 1, 1 if image.mode in ("1", "L", "P") else 4)
    if isinstance(image, AvifImagePlugin.AvifImageFile | WebPImagePlugin.WebPImageFile):
        return Header(format, image.size, image.n_frames, BYTES_PER_PIXEL[format])
    return Header(format, image.size, 1, 4)


def _check_tiff_layout(image: TiffImagePlugin.TiffImageFile) -> None:
    tags, names = image.tag_v2, ExifTags.Base
    is_planar = tags.get(names.PlanarConfiguration) == 2 and len(image.getbands()) > 1
    is_deep = max(tags.get(names.BitsPerSample, (1,))) > 8
    if is_planar and is_deep and image.info.get("compression") == "raw":
        raise ValueError("16-bit channels stored one after another, without compression")


def _check_pixels(header: Header, limits: Limits) -> None:
    limit = min(limits.max_pixels, most_pixels(header.bytes_per_pixel))
    if header.pixels > limit:
        kind = translatable("progressive JPEG") if header.scans else header.format
        raise Refused(
            translatable(
                "This picture has %(pixels)s, and the limit is %(limit)s for its kind (%(kind)s). "
                "Save a smaller copy.",
                pixels=describe_pixels(header.pixels, is_over=True),
                limit=describe_pixels(limit),
                kind=translatable("animation") if header.frames > 1 else kind,
            )
        )
    if max(header.size) > MAX_EDGE:
        raise Refused(
            translatable(
                "This picture is %(length)s pixels long, and the limit is %(limit)s. "
                "Save a smaller copy.",
                length=max(header.size),
                limit=MAX_EDGE,
            )
        )


def _check_passes(header: Header, limits: Limits) -> None:
    if header.scans > MAX_SCANS:
        raise Refused(
            translatable(
                "This progressive JPEG has %(scans)s scans, and the limit is %(limit)s. "
                "Open it and save it as a new JPEG.",
                scans=header.scans,
                limit=MAX_SCANS,
            )
        )
    if header.frames <= 1:
        return
    if header.frames > limits.max_frames:
        raise Refused(
            translatable(
                "This animation is over the limit of %(limit)s frames. Shorten it.",
                limit=limits.max_frames,
            )
        )
    if header.frames * header.pixels > MAX_ANIMATION_PIXELS:
        raise Refused(
            translatable(
                "This animation has %(pixels)s in all its frames, and the limit is %(limit)s. "
                "Shorten it or save it at a smaller size.",
                pixels=describe_pixels(header.frames * header.pixels, is_over=True),
                limit=describe_pixels(MAX_ANIMATION_PIXELS),
            )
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

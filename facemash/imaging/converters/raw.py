"""A camera's RAW file, by the JPEG inside it, or else quickly developed by LibRaw."""

import io
from contextlib import suppress

import rawpy
from PIL import ExifTags, Image

from facemash.imaging.converters import Converted
from facemash.imaging.files.formats import HEAD_BYTES, picture_format
from facemash.imaging.files.headers import open_image
from facemash.imaging.limits import Damaged, Limits, Refused, describe_pixels
from facemash.imaging.workers.jobs import require

# The long edge that is enough to judge a frame by.
_ENOUGH = 1600
# EXIF's orientation for each of LibRaw's.
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)
_BYTES_PER_PIXEL = 8


def convert(data: bytes, limits: Limits) -> Converted:
    require(2 * len(data))
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(data))
            return _picture(raw, limits)
    except rawpy.LibRawFileUnsupportedError:
        picture_format(data[:HEAD_BYTES])  # which refuses a file that never claimed to be RAW
        raise Refused(
            "This camera RAW file is damaged, or of a kind that LibRaw cannot read. "
            "Export it as a JPEG from your photo editor and add that."
        ) from None
    except rawpy.LibRawError as error:
        raise Damaged(str(error)) from None


def _picture(raw: rawpy.RawPy, limits: Limits) -> Converted:
    width, height, orientation = raw.sizes.width, raw.sizes.height, _ORIENTATIONS[raw.sizes.flip]
    if width * height > limits.max_pixels:
        raise Refused(f"This camera RAW file is over {describe_pixels(limits.max_pixels)}.")
    jpeg, size, note = b"", (0, 0), ""
    with suppress(rawpy.LibRawError, SyntaxError):
        if (preview := raw.extract_thumb()).format == rawpy.ThumbFormat.JPEG:
            jpeg = bytes(preview.data)
            size = open_image(jpeg, "JPEG").size
    if max(size) < min(_ENOUGH, 0.9 * width):
        require(_BYTES_PER_PIXEL * width * height)
        halved = width >= 2 * _ENOUGH
        pixels = raw.postprocess(use_camera_wb=True, half_size=halved, user_flip=0)
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=95)
        jpeg = file.getvalue()
        note = "" if pixels.any() else "This RAW file has no usable preview, and develops to black."
    elif size[0] < size[1] and width > height:
        orientation = 1  # the preview has been turned already
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    # LibRaw names no camera, but the sensor's size tells most models apart.
    exif[ExifTags.Base.Model] = f"{width}x{height}"
    if (taken := raw.other.timestamp).year > 1970:
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        tags[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    # Put first, where it outranks any EXIF that the preview has.
    fields = exif.tobytes()
    return Converted(b"\xff\xd8\xff\xe1" + (len(fields) + 2).to_bytes(2) + fields + jpeg[2:], note)

"""When the shutter was pressed, which editors keep in the files that they export."""

from PIL import ExifTags

from facemash.imaging.formats import picture_format
from facemash.imaging.headers import open_image, read_header
from facemash.imaging.limits import Limits


def capture_time(data: bytes, limits: Limits) -> str | None:
    """As EXIF has it, with the fraction of a second. Only for comparing."""
    try:
        format = picture_format(data)
        read_header(data, format, limits)
        tags = open_image(data, format).getexif().get_ifd(ExifTags.IFD.Exif)
    except Exception:  # decoders raise almost anything on bad input
        return None
    second = str(tags.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    fraction = str(tags.get(ExifTags.Base.SubsecTimeOriginal, "")).rstrip("\0 0")
    return f"{second}.{fraction}" if second.strip("0: ") else None

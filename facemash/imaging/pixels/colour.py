"""Finding a picture's colour space, and converting from it to sRGB."""

import functools
import io
import itertools
import struct

from PIL import ExifTags, Image, ImageChops, ImageCms

from facemash.imaging.pixels.profiles import adobe_rgb_profile, coded_profile, gamma_profile

_METADATA_BYTES = 2**16
_UNCALIBRATED = 0xFFFF
_BMP_HEADER_START, _BMP_V5_HEADER_BYTES = 14, 124
_PROBE_COLOURS = bytes(itertools.chain(*itertools.product((0, 16, 64, 128, 192, 255), repeat=3)))


def source_profile(image: Image.Image, data: bytes) -> bytes | None:
    """The ICC profile that the picture embeds or names."""
    embedded = image.info.get("icc_profile")
    if embedded and isinstance(embedded, bytes):
        return embedded
    if nclx := image.info.get("nclx_profile"):
        return coded_profile(nclx["color_primaries"], nclx["transfer_characteristics"])
    # Pillow reports neither of these.
    if image.format == "AVIF" and (at := data.find(b"colrnclx", 0, _METADATA_BYTES)) >= 0:
        return coded_profile(*struct.unpack_from(">HH", data, at + 8))
    if image.format == "PNG" and (at := data.find(b"\0\0\0\4cICP", 0, _METADATA_BYTES)) >= 0:
        return coded_profile(data[at + 8], data[at + 9])
    if image.format == "PNG" and "gamma" in image.info and "srgb" not in image.info:
        return gamma_profile(image.info["gamma"])
    if image.format == "BMP":
        return _bmp_profile(data)
    if image.format == "JPEG" and _exif_says_adobe_rgb(image):
        return adobe_rgb_profile()
    return None


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An RGB or RGBA picture in sRGB. The one passed in may be changed, to save a copy."""
    mode = {"LA": "L", "RGBA": "RGB"}.get(image.mode, image.mode)
    if mode == "L" and profile and profile[16:20] == b"RGB ":
        mode = "RGB"  # gamma and colour codes describe greys with an RGB profile
    transform = _transform(profile, mode) if profile or mode == "LAB" else None
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if transform is None:
        wanted = "RGB" if alpha is None else "RGBA"
        return image if image.mode == wanted else image.convert(wanted)
    if image.mode != mode:
        image = image.convert(mode)
    image = transform.apply_in_place(image) if mode == "RGB" else transform.apply(image)
    if alpha is not None:
        image.putalpha(alpha)
    return image


def _bmp_profile(data: bytes) -> bytes | None:
    body = memoryview(data)[_BMP_HEADER_START:]
    if body[0] != _BMP_V5_HEADER_BYTES:
        return None
    space, start, length = struct.unpack_from("<56x4s52xII", body)
    return bytes(body[start : start + length]) if space == b"DEBM" else None


def _exif_says_adobe_rgb(image: Image.Image) -> bool:
    """Cameras set to Adobe RGB embed no profile, and say so only in these two tags."""
    try:
        exif = image.getexif()
        return (
            exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == _UNCALIBRATED
            and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03"
        )
    except Exception:  # damaged metadata is no reason to refuse sound pixels
        return False


@functools.lru_cache(maxsize=8)
def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if there is nothing to convert, or the profile is unusable: browsers ignore it too."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.createProfile("LAB")
            if mode == "LAB" or profile is None
            else ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            flags=_flags(mode),
        )
    except (ImageCms.PyCMSError, OSError, ValueError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _flags(mode: str) -> ImageCms.Flags:
    flags = ImageCms.Flags.BLACKPOINTCOMPENSATION
    # LittleCMS's shortcut for grey is a coarse table that crushes the shadows.
    return flags | ImageCms.Flags.NOOPTIMIZE if mode == "L" else flags


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Most photographs carry one of the many sRGB profiles, under any of many names."""
    probe = Image.frombytes("RGB", (len(_PROBE_COLOURS) // 3, 1), _PROBE_COLOURS)
    return max(ImageChops.difference(probe, transform.apply(probe)).tobytes()) <= 2

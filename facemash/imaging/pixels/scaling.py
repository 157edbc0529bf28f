"""Shrinking pixels of any kind to 8-bit ones, without a second copy at full size."""

import math
from collections.abc import Callable

from PIL import ExifTags, Image, ImageMath

from facemash.imaging.sizes import Size

_BAND_PIXELS = 2_000_000
# Lanczos takes half as long again, for a difference far smaller than WebP's own loss.
_FILTER, _FILTER_RADIUS = Image.Resampling.BICUBIC, 2
_RESIZABLE_MODES = ("L", "LA", "RGB", "RGBA", "CMYK", "LAB")


def shrink(image: Image.Image, size: Size, extent: tuple[float, float]) -> Image.Image:
    """The top left `extent` of a picture at `size`, in a mode that colour conversion takes."""
    to_eight_bits = _converter(image)
    if image.size == size:
        if to_eight_bits is _unchanged:
            return image
        extent = size
    scale = extent[1] / size[1]
    rows = max(1, int(_BAND_PIXELS / image.width / scale))
    # Bands overlap by the filter's reach, so that no seam shows.
    margin = math.ceil(_FILTER_RADIUS * scale) + 1

    result = Image.new(to_eight_bits(image.crop((0, 0, 1, 1))).mode, size)
    for top in range(0, size[1], rows):
        bottom = min(top + rows, size[1])
        first = max(0, int(top * scale) - margin)
        last = min(image.height, int(bottom * scale) + margin)
        band = to_eight_bits(image.crop((0, first, image.width, last)))
        box = (0, top * scale - first, extent[0], min(bottom * scale, last) - first)
        band = band.resize((size[0], bottom - top), _FILTER, box, reducing_gap=2)
        result.paste(band, (0, top))
    return result


def _unchanged(band: Image.Image) -> Image.Image:
    return band


def _converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    if image.mode.startswith(("I", "F")):
        black, white = _grey_range(image)
        return lambda band: _deep_grey_to_eight_bits(band, black, white)
    if image.mode in _RESIZABLE_MODES and "transparency" not in image.info:
        return _unchanged
    mode = "L" if image.mode in ("1", "L") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return lambda band: band.convert(mode)


def _grey_range(image: Image.Image) -> tuple[float, float]:
    """The values of black and white. Pillow's own conversion clips at 255 instead."""
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16"):
        white = 2 ** tags.get(ExifTags.Base.BitsPerSample, (16,))[0] - 1
        white_is_zero = tags.get(ExifTags.Base.PhotometricInterpretation) == 0
        return (white, 0) if white_is_zero else (0, white)
    # Floats and 32-bit integers have no agreed range, beyond that 0 to 1 is usual.
    darkest, brightest = (float(value) for value in image.getextrema())  # type: ignore[arg-type]
    if darkest < 0 and tags.get(ExifTags.Base.SampleFormat, (1,))[0] == 1:
        # Pillow has read them as signed, so white would be black.
        raise ValueError("unsigned 32-bit greys")
    return min(0, darkest), max(1, brightest)


def _deep_grey_to_eight_bits(band: Image.Image, black: float, white: float) -> Image.Image:
    clear_value = band.info.pop("transparency", None)
    wide = band if band.mode == "F" else band.convert("I").convert("F")
    gain = 255 / (white - black)
    grey = wide.point(lambda value: value * gain + (0.5 - black * gain)).convert("L")
    if clear_value is not None:
        alpha = ImageMath.lambda_eval(lambda of: (of["wide"] != clear_value) * 255, wide=wide)
        grey.putalpha(alpha.convert("L"))
    return grey

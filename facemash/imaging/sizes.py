"""The pixel size of each rendition."""

import math

Size = tuple[int, int]

SIZES = ("thumbnail", "small", "large")

# WebP's lossless encoder, which also stores transparency, needs several times a picture's memory.
MOST_LOSSLESS_PIXELS = 16_000_000

_LONG_EDGES = {"thumbnail": 400, "small": 1200, "large": 1920}
_LONGEST_LARGE_EDGE = 2048
_PANORAMA_ASPECT = 2.5
_LONGEST_WEBP_EDGE = 16383
_DETAIL_PIXELS = 51_000_000


def rendition_size(width: int, height: int, size: str) -> Size:
    """The pixel size of one rendition of an upright picture."""
    long_edge, short_edge = max(width, height), min(width, height)
    # A panorama keeps the area of a wide picture, so that it does not dwindle to a line.
    stretch = math.sqrt(max(1, long_edge / short_edge / _PANORAMA_ASPECT))
    wanted = min(_LONG_EDGES[size] * stretch, _LONGEST_WEBP_EDGE)
    if size == "large":
        # JPEG decodes straight to these fractions, and most cameras' sizes land on one.
        longest = min(_LONGEST_LARGE_EDGE * stretch, _LONGEST_WEBP_EDGE)
        for divisor in (1, 2, 4, 8):
            if wanted <= math.ceil(long_edge / divisor) <= longest:
                return math.ceil(width / divisor), math.ceil(height / divisor)
    return _scaled(width, height, wanted / long_edge)


def detail_size(width: int, height: int, transparent: bool = False) -> Size:
    """The picture's own size, or as near to it as memory and WebP allow."""
    # A JPEG far over the cap only fits in memory when it is decoded at half size.
    while width * height > 1.5 * _DETAIL_PIXELS:
        width, height = math.ceil(width / 2), math.ceil(height / 2)
    most_pixels = MOST_LOSSLESS_PIXELS if transparent else _DETAIL_PIXELS
    by_area = math.sqrt(most_pixels / (width * height))
    return _scaled(width, height, min(by_area, _LONGEST_WEBP_EDGE / max(width, height)))


def drawing_size(width: float, height: float, long_edge: int, most_pixels: int) -> Size:
    """The pixels for a drawing of this shape, whatever size it claims."""
    scale = min(long_edge, math.isqrt(most_pixels)) / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def _scaled(width: int, height: int, scale: float) -> Size:
    scale = min(1, scale)
    return max(1, round(width * scale)), max(1, round(height * scale))

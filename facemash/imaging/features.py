"""Plain statistics of what a picture looks like, from which a set can learn what wins."""

import io
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from facemash.feature_names import FAMILIES, FEATURES

_DETAIL_EDGE = 1024
_COLOUR_EDGE = 96
_TILES = 8
_GROUND = (128, 128, 128, 255)

Pixels = NDArray[np.float32]


def measure(rendition: bytes, width: int, height: int) -> list[float]:
    """One number for each of FEATURES, from a rendition and the size of its original."""
    with Image.open(io.BytesIO(rendition)) as opened:
        if opened.has_transparency_data:
            ground = Image.new("RGBA", opened.size, _GROUND)
            image = Image.alpha_composite(ground, opened.convert("RGBA")).convert("RGB")
        else:
            image = opened.convert("RGB")
    small = image.resize((_COLOUR_EDGE, _COLOUR_EDGE), Image.Resampling.BOX)
    found = {
        **_colour(small),
        **_light(small),
        **_detail(image.convert("L")),
        "width": math.log(width / height),
        "size": math.log(width * height),
    }
    return [float(found[name]) for name in FEATURES]


def _pixels(image: Image.Image) -> Pixels:
    return np.asarray(image, dtype=np.float32) / np.float32(255)


def _colour(image: Image.Image) -> dict[str, float]:
    red, green, blue = _pixels(image).transpose(2, 0, 1)
    hue, saturation, value = _pixels(image.convert("HSV")).transpose(2, 0, 1)
    # The two opponent axes: how far the colours spread along them, and how far from grey they lie.
    across, along = red - green, (red + green) / 2 - blue
    spread, cast = math.hypot(across.std(), along.std()), math.hypot(across.mean(), along.mean())
    sextant = np.rint(hue * 6).astype(np.int64) % 6
    amounts = np.bincount(sextant.ravel(), (saturation * value).ravel(), 6) / hue.size
    shares = (amounts + 1e-4) / (amounts + 1e-4).sum()
    return {
        "colourfulness": spread + 0.3 * cast,
        "saturation": saturation.mean(),
        "saturation_range": saturation.std(),
        "hue_variety": -(shares @ np.log(shares)),
        "warmth": (red - blue).mean(),
        "blue_top": (blue - red)[: _COLOUR_EDGE // 3].clip(min=0).mean() ** 0.5,
        **dict(zip(FAMILIES["hue"], np.sqrt(amounts), strict=True)),
    }


def _light(image: Image.Image) -> dict[str, float]:
    grey, third = _pixels(image.convert("L")), _COLOUR_EDGE // 3
    return {
        "brightness": grey.mean(),
        "contrast": grey.std(),
        "shadows": math.sqrt((grey < 0.06).mean()),
        "highlights": math.sqrt((grey > 0.94).mean()),
        "misexposure": abs(grey.mean() - 0.46),
        "haze": np.quantile(_pixels(image).min(axis=2), 0.1),
        "bright_top": grey[:third].mean() - grey[-third:].mean(),
    }


def _detail(image: Image.Image) -> dict[str, float]:
    # One size for all, so that a picture is judged as it is shown, whatever its pixel count.
    scale, step = _DETAIL_EDGE / max(image.size), 8 * _TILES
    width, height = (max(round(side * scale / step), 1) * step for side in image.size)
    image = image.resize((width, height), Image.Resampling.BICUBIC)
    fine, small, medium, coarse = (_tile_detail(image.reduce(by)) for by in (1, 2, 4, 8))
    grey = _pixels(image.reduce(4))
    rises, runs = (np.abs(np.diff(grey, axis=axis)).mean() + 1e-4 for axis in (0, 1))
    # A portrait is sharp if its face is, so focus is judged by the most detailed tiles.
    best = np.argsort(fine, axis=None)[-_TILES:]
    return {
        "fine": fine.mean(),
        "small": small.mean(),
        "medium": medium.mean(),
        "coarse": coarse.mean(),
        "sharpness": fine.flat[best].mean(),
        "crispness": (fine - medium).flat[best].mean(),
        "evenness": -small.std(),
        "plain_top": small[-3:].mean() - small[:3].mean(),
        "centred": small[2:-2, 2:-2].mean() - small.mean(),
        "level": math.log(rises / runs),
    }


def _tile_detail(image: Image.Image) -> Pixels:
    """For each tile of a grid, the logarithm of the mean size of the Laplacian."""
    grey = np.pad(np.asarray(image, dtype=np.int16), 1, mode="edge")
    around = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]
    edges = np.abs(4 * grey[1:-1, 1:-1] - around)
    tiles = edges.reshape(_TILES, image.height // _TILES, _TILES, image.width // _TILES)
    detail: Pixels = np.log1p(tiles.mean(axis=(1, 3), dtype=np.float32))
    return detail

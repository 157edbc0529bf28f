"""A landscape seen from above, cut from sheets of coloured paper."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from facemash.demo.noise import Size, grid, stretch, swell
from facemash.demo.paint import colours, cover, gradient

SHADOW_REACH = 9


def contours(rng: Generator, size: Size, sheets: str, levels: int, fall: float) -> Image.Image:
    """`sheets` runs from the deepest to the highest."""
    x, y = (axis * 4 for axis in grid((size[0] // 4, size[1] // 4)))
    x, y = x + 55 * swell(rng, x, y, 700), y + 55 * swell(rng, x, y, 700)
    land = swell(rng, x, y, 1000) * 0.5 + 0.13 * swell(rng, x, y, 360, 7)
    # A valley across the picture gives the eye a line to follow.
    bank = (y - size[1] / 2 - (x - size[0] / 2) * fall + 150 * np.sin(x / 210)) / 330
    land -= 2.6 * np.exp(-bank * bank)
    low, high = np.quantile(land, [0.005, 0.995]).tolist()
    height = stretch((land - low) / (high - low) * levels, size)

    slope = np.hypot(*np.gradient(land)) * levels / (high - low) / 4
    sheet = np.floor(height)
    # Each step is one pixel wide, however steep the ground.
    stepped = sheet + np.minimum((height - sheet) / np.maximum(stretch(slope, size), 1e-4), 1)
    stepped = np.clip(stepped, 0.5, levels + 0.5) - 0.5
    picture = gradient(colours(sheets), stepped / levels)

    relief = Image.fromarray((stepped[::2, ::2] * (255 / levels)).astype(np.uint8))
    soft = relief.filter(ImageFilter.GaussianBlur(4.5)).resize(size, Image.Resampling.BILINEAR)
    overhead = _shifted(np.asarray(soft), SHADOW_REACH) * np.float32(levels / 255)
    shadow = np.maximum(overhead - stepped, 0)
    cover(picture, colours(sheets)[0], shadow / (1.5 + shadow))
    cover(picture, (255, 255, 255), (stepped - _shifted(stepped, 2)) * 0.28)
    return picture


def _shifted(field: NDArray[Any], by: int) -> NDArray[Any]:
    """Moved away from a light at the top left."""
    return np.pad(field, ((by, 0), (by // 2, 0)), "edge")[: field.shape[0], : field.shape[1]]

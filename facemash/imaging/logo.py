"""A site's logo, made small enough for a page's header."""

import io

import numpy as np
from PIL import Image

from facemash.imaging.limits import Limits
from facemash.imaging.renditions import render
from facemash.imaging.sizes import Size

# Three times what a header shows.
_LARGEST = (480, 96)


def render_logo(data: bytes, limits: Limits) -> tuple[bytes, Size, str | None]:
    """A PNG, its size, and the ground that it needs if it is transparent: "light" or "dark"."""
    with Image.open(io.BytesIO(render(data, limits).renditions["small"])) as rendition:
        logo = rendition.convert("RGBA")
    logo = logo.crop(logo.getbbox())
    logo.thumbnail(_LARGEST, Image.Resampling.LANCZOS)
    lightness, opacity = np.asarray(logo.convert("LA"), dtype=float).reshape(-1, 2).T
    ground = None
    if 0 < opacity.mean() < 250:
        ground = "light" if np.average(lightness, weights=opacity) < 150 else "dark"
    file = io.BytesIO()
    logo.save(file, "PNG", optimize=True)
    return file.getvalue(), logo.size, ground

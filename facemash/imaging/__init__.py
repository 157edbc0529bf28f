"""Pixels: a file's bytes in, and the renditions that visitors are served out.

`renditions` checks a file with `files`, against the `limits`, and makes its `sizes` with `pixels`.
From those come a `collage`, a `logo` and the `features` that an assisted set learns from.
"""

from facemash.imaging.limits import Limits, Refused
from facemash.imaging.renditions import Rendered, render, render_card, render_detail
from facemash.imaging.sizes import SIZES, rendition_size

__all__ = [
    "SIZES",
    "Limits",
    "Refused",
    "Rendered",
    "render",
    "render_card",
    "render_detail",
    "rendition_size",
]

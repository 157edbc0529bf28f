"""Pixels: a file's bytes in, and the renditions that visitors are served out.

`renditions` runs the steps: `formats` names the file, `headers` checks it against the `limits`,
`memory` waits for room, then come `decoding` or `animation`, `colour`, `scaling` and `encoding`.
`qualities` measures what a rendition looks like.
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

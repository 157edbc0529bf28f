"""When and how a frame was shot, from which a cull finds its bursts. This runs in a worker."""

import io
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFilter

from facemash.imaging.files.headers import Header
from facemash.imaging.files.metadata import read_capture
from facemash.imaging.renditions import Rendered

_GRID = (8, 8)


class Shot(NamedTuple):
    # Seconds, by the camera's own clock.
    taken: float | None = None
    camera: str = ""
    # Only for comparing frames of one scene.
    sharpness: float = 0
    # The mean colour of each cell of a grid, in hexadecimal.
    colours: str = ""


def taken(data: bytes, header: Header) -> float | None:
    return read_capture(data)[0]


def measured(render: Callable[[bytes, Header], Rendered], data: bytes, header: Header) -> Rendered:
    rendered = render(data, header)
    image = Image.open(io.BytesIO(rendered.renditions["small"])).convert("RGB")
    grey = image.convert("L")
    edges = ImageChops.difference(grey, grey.filter(ImageFilter.BoxBlur(1))).convert("F")
    # A portrait is sharp if its face is, so only the most detailed cells count.
    cells = sorted(memoryview(edges.resize(_GRID, Image.Resampling.BOX).tobytes()).cast("f"))
    colours = image.resize(_GRID, Image.Resampling.BOX).tobytes().hex()
    return rendered._replace(shot=Shot(*read_capture(data), sum(cells[-8:]), colours))

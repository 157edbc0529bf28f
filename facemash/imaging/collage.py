"""Up to five pictures as one, for a link's preview."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

_WIDTH, _HEIGHT = 1200, 630
_GAP = 6
_BADGE = 52
# Mid-grey, where both black and white artwork show.
_GROUND = (139, 139, 139, 255)

# By the number of pictures: each one's left, top, right and bottom, on a grid of 10 by 6.
_LAYOUTS = {
    1: [(0, 0, 10, 6)],
    2: [(0, 0, 5, 6), (5, 0, 10, 6)],
    3: [(0, 0, 6, 6), (6, 0, 10, 3), (6, 3, 10, 6)],
    4: [(0, 0, 7, 6), (7, 0, 10, 2), (7, 2, 10, 4), (7, 4, 10, 6)],
    5: [(0, 0, 7, 4), (7, 0, 10, 2), (7, 2, 10, 4), (0, 4, 5, 6), (5, 4, 10, 6)],
}


def render_collage(renditions: Sequence[bytes]) -> bytes:
    """A JPEG of our own renditions, numbered, and each of them whole. The first is largest."""
    sheet = Image.new("RGB", (_WIDTH, _HEIGHT), "#141414")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(0.6 * _BADGE)
    cells = zip(renditions, _LAYOUTS[len(renditions)], strict=True)
    for place, (rendition, (left, top, right, bottom)) in enumerate(cells, 1):
        x, y = _corner(left, top)
        far_x, far_y = _corner(right, bottom)
        sheet.paste(_tile(rendition, (far_x - x - _GAP, far_y - y - _GAP)), (x, y))
        middle = x + 0.75 * _BADGE, y + 0.75 * _BADGE
        pen.circle(middle, _BADGE / 2, "#141414")
        pen.text(middle, str(place), "#fff", font, anchor="mm", stroke_width=0.6)
    buffer = io.BytesIO()
    sheet.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def _corner(column: int, row: int) -> tuple[int, int]:
    return column * (_WIDTH + _GAP) // 10, row * (_HEIGHT + _GAP) // 6


def _tile(rendition: bytes, size: tuple[int, int]) -> Image.Image:
    """The picture, on a blur of itself."""
    with Image.open(io.BytesIO(rendition), formats=["WEBP"]) as opened:
        picture = opened.convert("RGBA")
    scale = min(size[0] / picture.width, size[1] / picture.height)
    picture = picture.resize([max(1, round(edge * scale)) for edge in picture.size])
    picture = Image.alpha_composite(Image.new("RGBA", picture.size, _GROUND), picture).convert(
        "RGB"
    )
    tile = ImageOps.fit(picture, size).filter(ImageFilter.BoxBlur(40))
    tile = tile.point(lambda level: level * 0.7)
    tile.paste(picture, ((size[0] - picture.width) // 2, (size[1] - picture.height) // 2))
    return tile

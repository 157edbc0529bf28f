"""Strokes of colour that follow a current."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from facemash.imaging.demo.noise import Field, Size, swell
from facemash.imaging.demo.paint import colour_at, colours

SCALE = 2
STEP = 7


def ribbons(rng: Generator, size: Size, paper: str, inks: str) -> Image.Image:
    width, height = size
    picture = Image.new("RGB", (width * SCALE, height * SCALE), colours(paper)[0])
    draw = ImageDraw.Draw(picture)
    widths = rng.choice([9, 14, 22, 36, 54], 80, p=[0.26, 0.28, 0.24, 0.15, 0.07])
    edges = np.cumsum(widths) - 380.0
    along = np.arange(-380.0, width + 380, STEP)
    banks = _carry(rng, along[None, :], edges[:, None], size) * SCALE
    stops = colours(inks)
    for lane in range(len(edges) - 1):
        middle = (banks[lane] + banks[lane + 1]) / 2
        half = (banks[lane + 1] - banks[lane]) * (0.5 - 2 / widths[lane + 1])
        gap = int(widths[lane + 1] / STEP) + 2
        start = 1
        while start < len(along) - 3:
            end = min(start + int(rng.integers(3, 75)), len(along) - 1)
            shade = edges[lane] / height + rng.normal(0, 0.17)
            ink = colour_at(stops, round(shade * (len(stops) - 1)) / (len(stops) - 1))
            draw.polygon(_stroke(middle, half, start, end).ravel().tolist(), fill=ink)
            start = end + gap - 1
    return picture.reduce(SCALE)


def _carry(rng: Generator, x: Field, y: Field, size: Size) -> Field:
    """Bend straight lanes by a slope and a few whirls, none of which can make them cross."""
    points = x + 1j * (y + 42 * swell(rng, x, y * 0.4, 1100) - 0.16 * (x - size[0] / 2))
    for across, down, turn in ((0.28, 0.42, 1.5), (0.76, 0.6, -1.25)):
        centre = complex((across + rng.normal(0, 0.04)) * size[0], down * size[1])
        offset = points - centre
        points = centre + offset * np.exp(1j * turn * np.exp(-((np.abs(offset) / 400) ** 2)))
    return np.stack([points.real, points.imag], axis=-1)


def _stroke(middle: Field, half: Field, start: int, end: int) -> Field:
    """The outline of part of a lane, with round ends."""
    arc = np.linspace(0, np.pi, 12)[:, None]

    def cap(at: int, direction: int) -> Field:
        ahead = middle[at] - middle[at - 1]
        ahead *= np.hypot(*half[at]) / np.hypot(*ahead) * 0.9
        outline: Field = middle[at] + direction * (half[at] * np.cos(arc) + ahead * np.sin(arc))
        return outline

    part = slice(start, end + 1)
    one_side, other_side = middle[part] + half[part], middle[part] - half[part]
    return np.concatenate([one_side, cap(end, 1), other_side[::-1], cap(start, -1)])

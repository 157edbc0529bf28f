"""Strokes of colour that follow a current and stop before they touch."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from facemash.demo.noise import Size
from facemash.demo.paint import colour_at, colours

Points = NDArray[np.complexfloating]  # x + iy
Eddy = tuple[float, float, float]  # x and y as shares of the picture, and the strength

OVERSAMPLING = 3
STEP, STEPS = 6, 90
CELL = 2  # the resolution at which taken ground is recorded
MARGIN = 120
GAP = 4
# Half a stroke's width and how many starts to try. Broad strokes choose their places first.
BRUSHES = ((21, 45), (12, 260), (6.5, 900), (3, 2200))


def ribbons(
    rng: Generator, size: Size, paper: str, inks: str, eddies: tuple[Eddy, ...]
) -> Image.Image:
    """`inks` runs from the top left to the bottom right."""
    width, height = size
    picture = Image.new("RGB", (width * OVERSAMPLING, height * OVERSAMPLING), colours(paper)[0])
    draw = ImageDraw.Draw(picture)
    stops = colours(inks)
    taken = np.ones(((height + 2 * MARGIN) // CELL, (width + 2 * MARGIN) // CELL), bool)
    taken[15:-15, 15:-15] = False
    for radius, tries in BRUSHES:
        starts = rng.uniform(-80, width + 80, tries) + 1j * rng.uniform(-80, height + 80, tries)
        paths, headings = _follow(starts, size, eddies)
        across = 1j * headings[..., None] * np.linspace(-1, 1, 5, dtype=np.float32) * (radius + GAP)
        feelers = _cells(paths[..., None] + across + headings[..., None] * radius, taken)
        for path, heading, felt in zip(paths, headings, feelers, strict=True):
            if taken.take(felt[0]).any():
                continue
            # Near an eddy's eye a stroke would otherwise coil over itself.
            turned = np.abs(np.angle(heading / np.r_[heading[0], heading[:-1]])).cumsum()
            blocked = taken.take(felt).any(axis=1) | (turned > 5)
            free = int(blocked.argmax()) if blocked.any() else STEPS
            path, heading = path[6 : max(free - 1, 0)], heading[6 : max(free - 1, 0)]
            if len(path) * STEP < radius * 4:
                continue
            taken.put(_cells(path[:, None] + _disc(radius), taken), True)
            middle = path[len(path) // 2]
            shade = 0.35 * middle.real / width + 0.65 * middle.imag / height + rng.normal(0, 0.11)
            ink = colour_at(
                stops, round((shade * 1.3 - 0.15) * len(stops) - 0.5) / (len(stops) - 1)
            )
            outline = _outline(path, heading * radius) * OVERSAMPLING
            draw.polygon(np.column_stack([outline.real, outline.imag]).ravel().tolist(), fill=ink)
    return picture.reduce(OVERSAMPLING)


def _follow(starts: Points, size: Size, eddies: tuple[Eddy, ...]) -> tuple[Points, Points]:
    """The path from each start, and the direction of the current along it."""

    def current(points: Points) -> Points:
        flow: Points = 1 + 0.4j * np.sin(points.real / 230 + points.imag / 500) - 0.2j
        for across, down, strength in eddies:
            offset = (points - complex(across * size[0], down * size[1])) / 300
            flow += 1j * offset * strength * np.exp(-(np.abs(offset) ** 2) / 1.6)
        flow /= np.abs(flow)
        return flow

    paths, headings = np.empty((2, len(starts), STEPS), np.complex64)
    points: Points = starts.astype(np.complex64)
    for step in range(STEPS):
        paths[:, step], headings[:, step] = points, current(points)
        points = points + STEP * current(points + STEP / 2 * headings[:, step])
    return paths, headings


def _cells(points: Points, taken: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.clip((points.imag + MARGIN) / CELL, 0, taken.shape[0] - 1).astype(np.intp)
    columns = np.clip((points.real + MARGIN) / CELL, 0, taken.shape[1] - 1).astype(np.intp)
    return rows * int(taken.shape[1]) + columns


def _disc(radius: float) -> Points:
    span = np.arange(-radius, radius + 1, CELL)
    square: Points = span + 1j * span[:, None]
    return square[np.abs(square) <= radius + 1]


def _outline(path: Points, ahead: Points) -> Points:
    """A stroke with round ends. `ahead` points along the path and is as long as the radius."""
    cap = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 14))
    end, start = path[-1] + ahead[-1] * cap, path[0] - ahead[0] * cap
    return np.concatenate([path - 1j * ahead, end, (path + 1j * ahead)[::-1], start])

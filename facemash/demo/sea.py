"""A low sun over water."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from facemash.demo.noise import Field, Size, clouds, ease, grid
from facemash.demo.paint import colours, cover, gradient, mix
from facemash.demo.ridges import skyline
from facemash.demo.scenery import Sun, add_stars, sky


def sea(
    rng: Generator, size: Size, air: str, water: str, horizon: float, sun: Sun, stars: int = 0
) -> Image.Image:
    """`water` runs from the troughs to the glitter."""
    width, height = size
    picture = sky(rng, size, air, horizon, sun, cloudiness=0.06)
    add_stars(picture, rng, stars, down_to=horizon * 0.8)
    top = int(horizon * height)
    _add_headlands(picture, rng, top, water, air, on_left=sun[0] > 0.5)

    x, y = grid((width, height - top))
    near = y / (height - top)
    waves = _waves(rng, (width, height - top))
    aside = (x - sun[0] * width) / (sun[2] * (1.1 + 2.4 * near))
    path = np.exp(-aside * aside)
    sheen = 1 / (1 + 0.05 * aside * aside)
    light = 0.36 - 0.26 * near**0.6 + 0.17 * sheen + waves * (0.035 + 0.05 * near)
    light += path * (0.08 + 0.5 * ease(waves + path * 0.9 - near * 0.7, 0.3, 1.5))
    picture.paste(gradient(colours(water), light), (0, top))
    return picture


def _waves(rng: Generator, size: Size) -> Field:
    """A rippled plane in perspective."""
    width, height = size
    side = 1024
    surface = clouds(rng, (side, side), (44, 130), 4, 0.72)
    farthest = 7.0  # how many times smaller the waves are at the horizon than at the bottom
    slope = (farthest - 1) / height
    middle = side / 2
    scale = side / width
    view = scale, middle * slope, 0, 0, side * farthest / height, 0, 0, slope
    seen = Image.fromarray(surface).transform(
        size, Image.Transform.PERSPECTIVE, view, Image.Resampling.BILINEAR
    )
    return np.asarray(seen)


def _add_headlands(
    picture: Image.Image, rng: Generator, horizon: int, water: str, air: str, on_left: bool
) -> None:
    x, y = grid((picture.width, 160))
    inland = x / picture.width if on_left else 1 - x / picture.width
    for reach, rise, fading in ((0.46, 62, 0.55), (0.27, 88, 0.16)):
        relief = 1 + 0.2 * skyline(rng, picture.width, 12, 0.5)
        land = ease(inland, reach, reach * 0.15) ** 0.7 * relief * rise
        colour = mix(colours(water)[1], colours(air)[-3], fading)
        cover(picture, colour, y - 159 + land, (0, horizon - 160))

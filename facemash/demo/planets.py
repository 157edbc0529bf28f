"""Banded planets, with or without rings."""

import math

import numpy as np
from numpy.random import Generator
from PIL import Image

from facemash.demo.noise import Field, Size, clouds, distance, ease, grid, turn, wander, window
from facemash.demo.paint import Colour, colours, cover, gradient
from facemash.demo.scenery import add_stars

Globe = tuple[int, int, int]  # centre x, centre y and radius, in pixels

LIGHT = (-0.74, -0.46, 0.49)  # towards the sun: right, down and out of the picture
RING_OPENING = 0.27  # the sine of the angle at which rings are seen
RING_INSIDE, RING_OUTSIDE = 1.3, 2.2


def planets(
    rng: Generator,
    size: Size,
    space: str,
    bands: str,
    planet: Globe,
    moons: tuple[Globe, ...],
    tilt: float,
    ringed: bool = False,
) -> Image.Image:
    small = size[0] // 4, size[1] // 4
    x, y = grid(small)
    nebula = 0.72 - 0.3 * (x / small[0] + y / small[1]) + 0.1 * clouds(rng, small, (4, 3), 6, 0.58)
    picture = gradient(colours(space), nebula).resize(size, Image.Resampling.BILINEAR)
    add_stars(picture, rng, 600)
    night, stops = colours(space)[0], colours(bands)
    _add_globe(picture, planet, tilt, _belts(rng), stops, night)
    if ringed:
        _add_rings(picture, rng, planet, tilt, stops, night)
    for moon in moons:
        craters = 0.6 + 0.14 * clouds(rng, (256, 256), (7, 7), 5, 0.7)
        _add_globe(picture, moon, 0, craters, colours("5b5566 b3a9ab f4ebe0"), night)
    return picture


def _belts(rng: Generator) -> Field:
    size = 800, 800
    belts = 0.56 + 0.2 * wander(rng, 4000, 18, 5, 0.62)
    latitude = grid(size)[1] * 4.5 + 200 + 15 * clouds(rng, size, (12, 26), 5, 0.55)
    return belts[latitude.astype(np.intp)]


def _add_globe(
    picture: Image.Image, globe: Globe, tilt: float, map_: Field, stops: list[Colour], night: Colour
) -> None:
    x, y, corner = window(picture, globe[:2], globe[2], (1.1, 1.1))
    away = distance(x, y)
    z = np.sqrt(np.maximum(1 - away * away, 0))
    light = x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2]
    along, down = turn(x, y, tilt)
    down = down * math.sqrt(1 - RING_OPENING**2) - z * RING_OPENING
    half = (len(map_) - 1) / 2
    rows, columns = (((np.clip(v, -1, 1) + 1) * half).astype(np.intp) for v in (down, along))
    surface = gradient(stops, map_.take(rows * len(map_) + columns))
    cover(surface, night, 0.97 * ease(light, 0.85, -0.18))
    cover(picture, surface, (1 - away) * globe[2], corner)
    atmosphere = np.exp(-np.abs(away - 0.995) * 48) * ease(light, -0.1, 1) * 0.6
    cover(picture, stops[-1], atmosphere, corner)


def _add_rings(
    picture: Image.Image,
    rng: Generator,
    globe: Globe,
    tilt: float,
    stops: list[Colour],
    night: Colour,
) -> None:
    reach = RING_OUTSIDE, RING_OUTSIDE * (abs(tilt) + 0.2)
    x, y, corner = window(picture, globe[:2], globe[2], reach)
    along, down = turn(x, y, tilt)
    outward = (distance(along, down / RING_OPENING) - RING_INSIDE) / (RING_OUTSIDE - RING_INSIDE)
    place = np.linspace(0, 1, 2048, dtype=np.float32)
    grooves = wander(rng, len(place), 9, 4, 0.7)
    density = (0.8 + 0.13 * grooves) * ease(place, 0, 0.24) * ease(place, 1, 0.98)
    density *= ease(np.abs(place - 0.68), 0.012, 0.035)
    index = (np.clip(outward, 0, 1) * (len(place) - 1)).astype(np.intp)
    rings = gradient(stops, (0.74 + 0.12 * grooves)[index])

    z = down * (math.sqrt(1 - RING_OPENING**2) / RING_OPENING)
    sunward = x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2]
    off_axis = x * x + y * y + z * z - sunward * sunward
    cover(rings, night, ease(off_axis, 1.06, 0.92) * (sunward < 0) * 0.93)
    unhidden = np.maximum(np.clip((distance(x, y) - 1) * globe[2], 0, 1), down > 0)
    cover(picture, rings, density[index] * unhidden, corner)

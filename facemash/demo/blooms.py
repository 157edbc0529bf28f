"""Flowers whose petals are set a golden angle apart."""

import math

import numpy as np
from numpy.random import Generator
from PIL import Image

from facemash.demo.noise import Size, ease, turn, window
from facemash.demo.paint import Colour, colour_at, colours, cover, gradient, mix

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def bloom(
    rng: Generator,
    size: Size,
    ground: str,
    petals: str,
    centre: tuple[int, int],
    radius: int,
    count: int,
    point: float,
) -> Image.Image:
    """`petals` runs from shadow to light. A greater `point` gives sharper tips."""
    picture = Image.new("RGB", size, colours(ground)[0])
    stops = colours(petals)
    for number in range(count, 0, -1):
        out = (number / count) ** 0.8
        angle = number * GOLDEN_ANGLE + rng.normal(0, 0.012)
        length = radius * (0.022 + 0.2 * out**0.75) * rng.uniform(0.96, 1.04)
        reach = radius * out * 0.78 + length * 0.3
        middle = centre[0] + reach * math.cos(angle), centre[1] + reach * math.sin(angle)
        tint = [mix(stop, colour_at(stops, 0.4), 0.45 * (1 - out) ** 3) for stop in stops]
        _add_petal(picture, middle, angle, length, point, tint)
    return picture


def _add_petal(
    picture: Image.Image,
    middle: tuple[float, float],
    angle: float,
    length: float,
    point: float,
    stops: list[Colour],
) -> None:
    cos, sin = math.cos(angle), math.sin(angle)
    x, y, corner = window(picture, middle, length, (0.8 + 0.36 * abs(cos), 0.8 + 0.36 * abs(sin)))
    if not (x.size and y.size):
        return
    along, aside = turn(x, y, angle)
    off_axis = np.abs(aside)
    inside = (1 - along * along - point * off_axis - (3.2 - 1.8 * point) * aside * aside) / 2.6
    cover(picture, stops[0], ease(inside, -0.13, 0.06) * 0.5, corner)
    rim = ease(inside, 0.09, 0)
    light = 0.38 + 0.4 * along + 0.2 * rim + 0.35 * off_axis + 0.16 * aside * cos - 0.07 * sin
    cover(picture, gradient(stops, light), inside * length + 0.5, corner)

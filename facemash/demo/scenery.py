"""Skies, stars and trees, which several landscapes share."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from facemash.demo.noise import Field, Size, clouds, distance, ease, grid
from facemash.demo.paint import Colour, colours, cover, gradient

Sun = tuple[float, float, float]  # x and y as shares of the picture, and the radius in pixels


def sky(
    rng: Generator, size: Size, palette: str, horizon: float, sun: Sun, cloudiness: float = 0.05
) -> Image.Image:
    """The palette runs from the zenith to the sun's own colour."""
    stops = colours(palette)
    small = size[0] // 2, size[1] // 2
    x, y = grid(small)
    height = y / (horizon * small[1])
    away = distance((x - sun[0] * small[0]) * 0.6, y - sun[1] * small[1]) / 500
    streaks = clouds(rng, small, (3, 16), 6, 0.56) * ease(height, -0.3, 0.6)
    light = np.minimum(height, 1) * 0.72 + 0.3 * np.exp(-away * 4.5) + streaks * cloudiness
    picture = gradient(stops, light).resize(size, Image.Resampling.BILINEAR)
    _add_sun(picture, sun, stops[-1])
    return picture


def _add_sun(picture: Image.Image, sun: Sun, colour: Colour) -> None:
    radius = sun[2]
    reach = int(radius * 3)
    x, y = grid((2 * reach, 2 * reach))
    away = distance(x - reach, y - reach)
    halo = 0.4 * ease(away, reach, 0) ** 3
    corner = int(sun[0] * picture.width) - reach, int(sun[1] * picture.height) - reach
    cover(picture, colour, ease(away, radius + 1.2, radius - 1.2) + halo, corner)


def add_stars(picture: Image.Image, rng: Generator, count: int, down_to: float = 1) -> None:
    x, y = grid((11, 11))
    spread = (x - 5) ** 2 + (y - 5) ** 2
    for across, down, size in rng.random((count, 3)).tolist():
        fading = 1 if down_to == 1 else 1 - down**2
        shine = np.exp(-spread / (0.7 + 3.4 * size**9)) * (0.22 + size**4) * fading
        corner = int(across * picture.width), int(down * down_to * picture.height)
        cover(picture, (255, 250, 240), shine, corner)


def pine_forest(rng: Generator, size: Size, ground: Field, heights: Field) -> Field:
    """The silhouette of pines standing on `ground`, both given for every x."""
    scale = 2
    mask = Image.new("L", (size[0] * scale, size[1] * scale))
    draw = ImageDraw.Draw(mask)
    x = 0.0
    while x < size[0]:
        tallest = max(float(heights[int(x)]), 6)
        outline = _pine(rng, tallest * rng.uniform(0.5, 1))
        outline += (x, ground[int(x)] + tallest * 0.1)
        draw.polygon((outline * scale).ravel().tolist(), fill=255)
        x += tallest * rng.uniform(0.07, 0.26)
    return np.asarray(mask.reduce(scale), np.float32) / 255


def _pine(rng: Generator, height: float) -> Field:
    boughs = int(4 + height**0.6)
    down = np.linspace(0, 1, 2 * boughs)
    tips = np.arange(2 * boughs) % 2
    reach = (
        down**0.9 * height * np.where(tips, 0.2, 0.075) * rng.uniform(0.65, 1.2, (2, 2 * boughs))
    )
    y = (down - 1 + tips * 1.3 * down / boughs) * height
    return np.column_stack([np.r_[reach[0], -reach[1][::-1]], np.r_[y, y[::-1]]])

"""Mountain ridges that fade into mist."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from facemash.demo.noise import Field, Size, clouds, grid
from facemash.demo.paint import colour_at, colours, cover, gradient, mix
from facemash.demo.scenery import Sun, pine_forest, sky

LAYERS = 7


def ridges(rng: Generator, size: Size, air: str, land: str, mist: str, sun: Sun) -> Image.Image:
    """`land` runs from the farthest ridge to the nearest."""
    width, height = size
    picture = sky(rng, size, air, 0.52, sun, cloudiness=0.03)
    wisps = 1 + 0.22 * clouds(rng, size, (5, 14), 4)
    for layer in range(LAYERS):
        near = layer / (LAYERS - 1)
        slope = np.linspace(-1, 1, width) * (-1) ** layer * near * 0.065
        relief = skyline(rng, width, 9 - layer, 0.53 - 0.1 * near) * (0.05 - 0.022 * near)
        relief *= width / height / 1.5
        ground = ((0.45 + 0.47 * near**1.25 + relief + slope) * height).astype(np.float32)
        trees = (0, 0, 0, 11, 24, 56, 150)[layer]
        top = max(int(ground.min()) - trees, 0)
        # Lower down, nearer ridges hide this one.
        bottom = min(int(ground.max() + 0.26 * height), height)
        band = width, bottom - top
        y = grid(band)[1] + top
        shape = y - ground
        if trees:
            heights = trees * (1 - 0.25 * skyline(rng, width, 6, 0.4))
            shape = np.maximum(shape, pine_forest(rng, band, ground - top, heights))
        rock = colour_at(colours(land), near)
        haze = mix(rock, colours(mist)[0], 0.72 * (1 - near**2.2))
        depth = (y - 0.35 * ground - 0.65 * float(np.quantile(ground, 0.2))) / (0.17 * height)
        cover(picture, gradient([rock, haze], depth * wisps[top:bottom]), shape, (0, top))
    return picture


def skyline(rng: Generator, width: int, peaks: int, roughness: float) -> Field:
    """A jagged line with a deviation near 1."""
    x = np.linspace(0, 1, width)
    line = np.zeros(width)
    for octave in range(7):
        corners = peaks * 2**octave
        places = (np.arange(corners + 2) - 1 + rng.uniform(0.2, 0.8, corners + 2)) / corners
        line += np.interp(x, places, rng.uniform(-1, 1, corners + 2)) * roughness**octave
    line -= line.mean()
    line /= line.std() * 1.2
    return line.astype(np.float32)

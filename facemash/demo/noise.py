"""Smooth randomness and coordinates, as arrays."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[np.floating]
Size = tuple[int, int]  # width, height


def grid(size: Size) -> tuple[Field, Field]:
    """Pixel positions as a row of x and a column of y, which broadcast to the picture."""
    width, height = size
    return np.arange(width, dtype=np.float32)[None, :], np.arange(height, dtype=np.float32)[:, None]


def window(
    picture: Image.Image, middle: tuple[float, float], radius: float, reach: tuple[float, float]
) -> tuple[Field, Field, Size]:
    """Coordinates in radii for the visible part of a box around `middle`, and its corner."""
    across, down = middle
    left, top = max(int(across - reach[0] * radius), 0), max(int(down - reach[1] * radius), 0)
    right = min(int(across + reach[0] * radius), picture.width)
    bottom = min(int(down + reach[1] * radius), picture.height)
    x, y = grid((right - left, bottom - top))
    return (x + left - across) / radius, (y + top - down) / radius, (left, top)


def turn(x: Field, y: Field, angle: float) -> tuple[Field, Field]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos + y * sin, y * cos - x * sin


def stretch(field: Field, size: Size) -> Field:
    image = Image.fromarray(field.astype(np.float32))
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC))


def clouds(rng: Generator, size: Size, cells: Size, octaves: int, roughness: float = 0.5) -> Field:
    """Fractal noise, mostly within -2 to 2, whose largest features number about `cells`."""
    across, down = cells
    field: Field = rng.standard_normal((down, across), np.float32)
    for octave in range(1, octaves):
        across, down = min(across * 2, size[0]), min(down * 2, size[1])
        detail = rng.standard_normal((down, across), np.float32)
        field = stretch(field, (across, down)) + detail * roughness**octave
    return stretch(field, size)


def wander(rng: Generator, length: int, cells: int, octaves: int, roughness: float = 0.5) -> Field:
    """Fractal noise along a line."""
    line: Field = clouds(rng, (length, 1), (cells, 1), octaves, roughness)[0]
    return line


def swell(rng: Generator, x: Field, y: Field, wavelength: float, waves: int = 5) -> Field:
    """A sum of plane waves with a deviation near 1. Unlike `clouds`, its contours have no kinks."""
    total = np.zeros(np.broadcast_shapes(x.shape, y.shape), np.float32)
    for wave in range(waves):
        heading = (wave + rng.uniform()) * np.pi / waves
        frequency = 2 * np.pi / wavelength * rng.uniform(0.6, 1.5)
        along_x, along_y = float(np.cos(heading) * frequency), float(np.sin(heading) * frequency)
        total += np.sin(x * along_x + (y * along_y + rng.uniform(0, 2 * np.pi)))
    total *= (2 / waves) ** 0.5
    return total


def ease(value: Field, start: float, end: float) -> Field:
    """0 at `start` and 1 at `end`, with a smooth step between."""
    share = np.clip((value - start) / (end - start), 0, 1)
    eased: Field = share * share * (3 - 2 * share)
    return eased


def distance(x: Field, y: Field) -> Field:
    length: Field = np.sqrt(x * x + y * y)  # several times faster than np.hypot
    return length

"""Turning arrays into colour. A palette is a string of hex colours, separated by spaces."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops

from facemash.demo.noise import Field

Colour = tuple[int, ...]


def colours(palette: str) -> list[Colour]:
    return [tuple(bytes.fromhex(code)) for code in palette.split()]


def mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))


def colour_at(stops: list[Colour], share: float) -> Colour:
    position = min(max(share, 0), 1) * (len(stops) - 1)
    below = min(int(position), len(stops) - 2)
    return mix(stops[below], stops[below + 1], position - below)


def grey(field: Field) -> Image.Image:
    return Image.fromarray(np.clip(field * 255, 0, 255).astype(np.uint8))


def gradient(stops: list[Colour], field: Field) -> Image.Image:
    """The first colour where `field` is 0, the last where it is 1."""
    # A smooth curve through the stops: straight segments show as bands at every stop.
    strip = Image.fromarray(np.array([[stops[0], *stops, stops[-1]]], np.uint8))
    curve = strip.resize((256, 1), Image.Resampling.BICUBIC, (1.5, 0, len(stops) + 0.5, 1))
    image = grey(field)
    image.putpalette(curve.tobytes())
    return image.convert("RGB")


def cover(
    picture: Image.Image, paint: Image.Image | Colour, opacity: Field, at: tuple[int, int] = (0, 0)
) -> None:
    picture.paste(paint, at, grey(opacity))


def add_grain(picture: Image.Image, rng: Generator, strength: float = 2.6) -> Image.Image:
    """Film grain, which also hides the steps in gradients."""
    specks = rng.standard_normal(picture.size[::-1], np.float32) * strength + 128.5
    grain = Image.fromarray(specks.astype(np.uint8)).convert("RGB")
    return ImageChops.add(picture, grain, offset=-128)

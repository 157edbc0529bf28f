"""Geometric tilings in the manner of the Bauhaus and of Truchet."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from facemash.demo.noise import Field, Size, distance, grid
from facemash.demo.paint import colours, cover


def bauhaus(rng: Generator, size: Size, inks: str, side: int) -> Image.Image:
    picture = Image.new("RGB", size)
    palette = colours(inks)
    motifs = _motifs(side)
    grounds: dict[tuple[int, int], int] = {}
    order = rng.permutation(len(motifs))
    for top in range(0, size[1], side):
        for left in range(0, size[0], side):
            beside = grounds.get((left - side, top)), grounds.get((left, top - side))
            choices = rng.permutation(len(palette)).tolist()
            ground = next(choice for choice in choices if choice not in beside)
            choices.remove(ground)
            motif = motifs[order[len(grounds) % len(motifs)]]
            grounds[left, top] = ground
            picture.paste(palette[ground], (left, top, left + side, top + side))
            turns = int(rng.integers(4))
            for shape, ink in zip(motif, choices, strict=False):
                cover(picture, palette[ink], np.rot90(shape, turns) + 0.5, (left, top))
    return picture


def _motifs(side: int) -> list[list[Field]]:
    """Each motif is a stack of shapes, given as the distance in pixels inside their edges."""
    x, y = (axis + 0.5 for axis in grid((side, side)))

    def disc(across: float, down: float, radius: float) -> Field:
        return radius * side - distance(x - across * side, y - down * side)

    def stripes(position: Field, count: int) -> Field:
        period = side / count
        inside: Field = period / 4 - np.abs((position - period / 4) % period - period / 2)
        return np.broadcast_to(inside, (side, side))

    return [
        [disc(0, 0, 1)],
        [disc(0, 0, 1), disc(0, 0, 0.5)],
        [disc(0.5, 0.5, 0.5), disc(0.5, 0.5, 0.22)],
        [disc(0.5, 0, 0.5), disc(0.5, 1, 0.5)],
        [disc(0.5, 0, 0.5), np.minimum(disc(0.5, 0.5, 0.5), y - side / 2)],
        [np.minimum(disc(0, 0, 1), disc(1, 1, 1))],
        [(x - y) * 0.7],
        [np.minimum(disc(0, 0, 1), stripes(distance(x, y), 4))],
        [disc(0.5, 0.5, 0.32)],
        [disc(0, 0, 1), disc(0.4, 0.4, 0.2)],
        [stripes(y, 4)],
    ]


def truchet(rng: Generator, size: Size, paper: str, inks: str, side: int) -> Image.Image:
    """Striped quarter circles that join across tiles, passing over and under each other."""
    ground, palette = colours(paper)[0], colours(inks)
    # The same from either edge, so that stripes meet their own colour however a tile is turned.
    stripes = palette + palette[-2::-1]
    x, y = (axis + 0.5 for axis in grid((side, side)))
    pitch = side * 0.68 / len(stripes)
    first = side / 2 - pitch * (len(stripes) - 1) / 2

    def tile_of(*paths: Field) -> Image.Image:
        tile = Image.new("RGB", (side, side), ground)
        for path in paths:
            cover(tile, ground, side * 0.36 - np.abs(path - side / 2))
            for stripe, ink in enumerate(stripes):
                cover(tile, ink, pitch * 0.44 + 0.5 - np.abs(path - first - stripe * pitch))
        return tile

    bends = tile_of(distance(x, y), distance(side - x, side - y))
    crossing = tile_of(*np.broadcast_arrays(x, y))
    picture = Image.new("RGB", size)
    for top in range(0, size[1], side):
        for left in range(0, size[0], side):
            tile = crossing if rng.random() < 0.16 else bends
            picture.paste(tile.rotate(90 * int(rng.integers(4))), (left, top))
    return picture

"""Northern lights over a lake."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageFilter

from facemash.demo.noise import Size, clouds, ease, grid, wander
from facemash.demo.paint import colours, cover, gradient, mix
from facemash.demo.ridges import skyline
from facemash.demo.scenery import add_stars, pine_forest

SHORE = 0.76


def aurora(rng: Generator, size: Size, night: str, lights: str) -> Image.Image:
    """`lights` is the colour of a curtain's hem, then of its upper fringe."""
    above = size[0], int(size[1] * SHORE)
    picture = _curtains(rng, (above[0] // 2, above[1] // 2), night, lights)
    picture = picture.resize(above, Image.Resampling.BILINEAR)
    add_stars(picture, rng, 520)
    _add_shore(picture, rng, night)
    whole = Image.new("RGB", size)
    whole.paste(picture)
    whole.paste(_reflection(picture, rng, size[1] - above[1], night), (0, above[1]))
    return whole


def _curtains(rng: Generator, size: Size, night: str, lights: str) -> Image.Image:
    width, height = size
    x, y = grid(size)
    across, down = x / width, y / height
    hems, fringes = np.zeros((2, height, width), np.float32)
    # Rays converge overhead, as they do when seen from below.
    ray = ((0.5 + (across - 0.55) / (1.25 + 0.45 * down)) * 1024).astype(np.intp)
    for level, tilt, strength in ((0.52, -0.42, 1.0), (0.72, -0.12, 0.42), (0.2, -0.5, 0.16)):
        folds = np.sin(across * rng.uniform(7, 11) + rng.uniform(0, 6)) * 0.065
        hem = level + tilt * (across - 0.5) + folds + 0.02 * wander(rng, width, 8, 1)
        rays = wander(rng, 1100, 40, 4, 0.72)[ray]
        rise = hem - down + rays * 0.004
        glow = ease(rise, -0.035, 0.02) * strength * (1 + 0.25 * wander(rng, width, 6, 1))
        rise = np.abs(rise)
        hems += glow * np.exp(-rise * (10 - 1.7 * np.clip(rays, -3, 3))) * (1 + 0.08 * rays)
        hems += 0.1 * strength * np.exp(-rise * 5)
        fringes += glow * rise * np.exp(-rise * 5.5) * (4.4 + 0.9 * rays)
    hem_colour, fringe_colour = colours(lights)
    black, white = (0, 0, 0), (255, 255, 255)
    picture = gradient(colours(night), np.broadcast_to(down, hems.shape))
    picture = ImageChops.screen(picture, gradient([black, fringe_colour], fringes))
    stops = [black, mix(black, hem_colour, 0.45), hem_colour, mix(hem_colour, white, 0.65)]
    return ImageChops.screen(picture, gradient(stops, hems * 0.72))


def _add_shore(picture: Image.Image, rng: Generator, night: str) -> None:
    band = picture.width, 330
    x, y = grid(band)
    corner = 0, picture.height - band[1]
    dark, *_, pale = colours(night)
    peaks = band[1] - 105 + 34 * skyline(rng, band[0], 9, 0.52)
    rock = gradient([mix(dark, pale, 0.35), pale], (y - peaks) / 170)
    cover(picture, rock, y - peaks, corner)
    edge = np.abs(x[0] / band[0] - 0.54) * 2
    ground = band[1] - 3 - 20 * edge**2
    trees = pine_forest(rng, band, ground, 20 + 250 * edge**3)
    cover(picture, mix(dark, (0, 0, 0), 0.5), np.maximum(trees, y - ground), corner)


def _reflection(view: Image.Image, rng: Generator, depth: int, night: str) -> Image.Image:
    size = view.width, depth
    x, y = grid(size)
    ripples = clouds(rng, size, (14, 70), 2) * (1 + y / 45)
    rows = np.clip(view.height - 1 - y * 2.1 + ripples, 0, view.height - 1).astype(np.intp)
    columns = np.clip(x + ripples, 0, view.width - 1).astype(np.intp)
    mirrored = np.asarray(view).reshape(-1, 3).take(rows * view.width + columns, axis=0)
    lake = Image.fromarray(mirrored).filter(ImageFilter.BoxBlur(1))
    cover(lake, colours(night)[1], np.broadcast_to(0.25 + 0.3 * y / depth, ripples.shape))
    return lake

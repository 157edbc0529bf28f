"""Sand dunes, each split by its crest into a lit and a shaded face."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from facemash.demo.noise import Size, clouds, grid
from facemash.demo.paint import colours, cover, gradient, mix
from facemash.demo.scenery import Sun, add_stars, sky

# Each summit's x and y as shares of the picture, from the farthest to the nearest.
SUMMITS = ((0.52, 0.45), (0.1, 0.44), (0.84, 0.43), (0.33, 0.47), (0.7, 0.55), (0.2, 0.68))


def dunes(
    rng: Generator, size: Size, air: str, lit: str, shade: str, sun: Sun, stars: int = 0
) -> Image.Image:
    """Both sand palettes run from the crest downwards."""
    width, height = size
    picture = sky(rng, size, air, 0.54, sun, cloudiness=0.012)
    add_stars(picture, rng, stars, down_to=0.45)
    haze = colours(air)[-2]
    sunward = 1 if sun[0] > 0.5 else -1
    drift = clouds(rng, size, (9, 9), 3, 0.4)
    for layer, (across, down) in enumerate(SUMMITS):
        near = layer / (len(SUMMITS) - 1)
        top = int((down + rng.uniform(-0.02, 0.02)) * height)
        x, y = grid((width, min(height - top, int(height * (0.3 + 0.4 * near)))))
        x = (x - (0.5 + sunward * (across - 0.5) + rng.uniform(-0.05, 0.05)) * width) * sunward
        rise, spread = height * (0.09 + 0.17 * near), 210 + 330 * near
        flank = (np.sqrt(x * x + 500) - 500**0.5) / np.where(x > 0, 1.3, 0.9).astype(np.float32)
        outline = rise * (1 - np.exp(-((flank / spread) ** 1.25)))

        down_face = y / rise
        bends = np.sin(down_face * rng.uniform(4.2, 5.6)) * (0.1 + 0.17 * down_face)
        crest = spread * (bends + 0.3 * down_face**2 * (-1) ** layer)
        from_crest = x - crest
        tone = down_face * 0.3 + np.abs(from_crest) * (0.3 / spread)
        if near > 0.7:
            phase = np.sqrt(y + 90) * 15 + x * 0.07 + drift[top : top + len(y)] * 5
            tone += np.sin(phase) * (np.minimum(down_face, 1) * 0.05 * near**2)

        fading = 0.62 * (1 - near) ** 1.5
        face = gradient([mix(colour, haze, fading) for colour in colours(shade)], tone)
        light = gradient([mix(colour, haze, fading) for colour in colours(lit)], tone)
        cover(face, light, from_crest / np.sqrt(1 + np.gradient(crest, axis=0) ** 2) * 0.7)
        cover(picture, face, y - outline, (0, top))
    return picture

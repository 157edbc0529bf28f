"""A shoot made from real photographs, some blurred or badly exposed, and a simulated photographer.

Half the variance of the photographer's taste is focus and exposure. The rest is invisible to any
statistic, as a moment or an expression is.
"""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from benchmarks.ranking.people import features_of
from benchmarks.ranking.simulation import Simulation
from facemash.rating.scale import Floats

FRAMES = 300
BEST = 20


@dataclass(frozen=True)
class Frames:
    features: Floats
    # How well each is focused and exposed, in deviations.
    craft: Floats


class Cull(Simulation):
    def __init__(self, frames: Frames, seed: int, *, deviation: float, assist: bool) -> None:
        features = frames.features if assist else None
        super().__init__("top", seed, n=FRAMES, top_k=BEST, lone=True, features=features)
        taste = frames.craft + np.random.default_rng([seed, 1]).normal(size=FRAMES)
        self.truth = 1500 + deviation * _standard(taste)


@cache
def frames(folder: Path) -> Frames:
    rng = np.random.default_rng(0)
    scenes = sorted((folder / "pictures").iterdir())
    blur, stops = np.abs(rng.normal(0, 1.5, FRAMES)), rng.normal(0, 0.7, FRAMES)
    features = []
    for frame in range(FRAMES):
        with Image.open(scenes[frame % len(scenes)]) as scene:
            image = scene.convert("RGB").filter(ImageFilter.GaussianBlur(float(blur[frame])))
        # A stop doubles the light, which is about 1.37 times the sRGB value.
        image = ImageEnhance.Brightness(image).enhance(1.37 ** stops[frame])
        image.save(file := io.BytesIO(), "JPEG", quality=90)
        features.append(features_of(file.getvalue()))
    return Frames(np.array(features), _standard(-_standard(blur) - _standard(np.abs(stops)) / 2))


def _standard(values: Floats) -> Floats:
    return (values - float(values.mean())) / float(values.std())

import io

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

from facemash.feature_names import FEATURES
from facemash.imaging.features import measure

SCENE = Image.fromarray(
    np.random.default_rng(0).integers(40, 200, (60, 90, 3), dtype=np.uint8)
).resize((900, 600), Image.Resampling.NEAREST)


def measured(image):
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return dict(zip(FEATURES, measure(file.getvalue(), *image.size), strict=True))


@pytest.mark.parametrize(
    ("quality", "lessen"),
    [
        ("sharpness", lambda image: image.filter(ImageFilter.GaussianBlur(1))),
        ("colourfulness", lambda image: ImageEnhance.Color(image).enhance(0.7)),
        ("brightness", lambda image: ImageEnhance.Brightness(image).enhance(0.7)),
        ("contrast", lambda image: ImageEnhance.Contrast(image).enhance(0.7)),
        ("warmth", lambda image: Image.blend(image, Image.new("RGB", image.size, "blue"), 0.2)),
        ("width", lambda image: image.transpose(Image.Transpose.ROTATE_90)),
    ],
)
def test_each_quality_that_is_named_to_users_means_what_it_says(quality, lessen):
    assert measured(lessen(SCENE))[quality] < measured(SCENE)[quality] - 0.01


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (2, 700)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_blank_and_thin_pictures_have_finite_features(size, mode):
    assert np.isfinite([*measured(Image.new(mode, size)).values()]).all()

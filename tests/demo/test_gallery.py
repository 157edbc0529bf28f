import io
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from facemash.demo import draw_demo

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo():
    return list(draw_demo())


@pytest.fixture(scope="module")
def pictures(demo):
    return {title: Image.open(io.BytesIO(data)).convert("RGB") for title, data in demo}


def test_there_are_24_pictures_with_different_titles(demo):
    assert len(demo) == len(dict(demo)) == 24


def test_most_are_landscapes_and_some_are_portraits_and_squares(pictures):
    shapes = [np.sign(picture.width - picture.height) for picture in pictures.values()]
    assert set(shapes) == {-1, 0, 1}
    assert shapes.count(1) > len(shapes) / 2
    assert all(min(picture.size) >= 1000 for picture in pictures.values())


def test_no_picture_is_flat(pictures):
    contrast = {title: np.std(p.reduce(20).convert("L")) for title, p in pictures.items()}
    assert [title for title in contrast if contrast[title] < 15] == []


def test_no_two_pictures_look_alike(pictures):
    thumbnails = np.array([picture.resize((12, 8)) for picture in pictures.values()], float)
    differences = np.abs(thumbnails[:, None] - thumbnails).mean(axis=(2, 3, 4))
    assert differences[np.triu_indices(len(thumbnails), 1)].min() > 10


def test_drawing_again_gives_the_same_bytes(demo):
    one_of_each_style = 9
    assert list(islice(draw_demo(), one_of_each_style)) == demo[:one_of_each_style]

import pytest
from PIL import Image

from facemash.imaging import Refused, render

from .samples import difference, limits, opened, shown


@pytest.fixture
def picture(real_data):
    return lambda name: (real_data / "pictures" / name).read_bytes()


@pytest.mark.parametrize("orientation", [4, 6, 7])
def test_the_orientation_examples_all_match(picture, orientation):
    upright = shown(picture("Landscape_1.jpg"), "thumbnail")

    assert difference(shown(picture(f"Landscape_{orientation}.jpg"), "thumbnail"), upright) < 4


@pytest.mark.parametrize("name", ["pizza-rgb8-prophotorgb.jpg", "pizza-cmyk8-usswop.jpg"])
def test_the_pizza_has_the_same_colours_in_every_space(picture, name):
    in_srgb = shown(picture("pizza-rgb8-srgb.jpg"))

    assert difference(shown(picture(name)), in_srgb) < 4
    assert difference(opened(picture(name)).convert("RGB"), in_srgb) > 8


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("IMG_5195.HEIC", (2566, 3313)),
        ("apple_gainmap_old.jpg", (384, 512)),
        ("fox.profile0.10bpc.yuv420.avif", (1204, 800)),
        ("s01n3p01.png", (1, 1)),
    ],
)
def test_stills_are_accepted_and_lose_their_metadata(picture, name, size):
    rendered = render(picture(name), limits())

    assert (rendered.width, rendered.height) == size
    for image in map(opened, rendered.renditions.values()):
        assert image.n_frames == 1
        assert not {"exif", "xmp", "icc_profile"} & image.info.keys()


def test_the_sixteen_bit_gradient_stays_a_gradient(picture):
    assert len(shown(picture("basn0g16.png")).getcolors()) > 180


@pytest.mark.parametrize("name", ["basn4a08.png", "tbbn3p08.png"])
def test_the_transparent_pngs_keep_their_alpha(picture, name):
    original = opened(picture(name)).convert("RGBA")

    assert difference(shown(picture(name)).getchannel("A"), original.getchannel("A")) == 0


def test_the_animated_webp_keeps_its_frames(picture):
    assert shown(picture("anim.webp")).n_frames == opened(picture("anim.webp")).n_frames > 1


def test_the_tiff_that_pillow_cannot_open_is_refused_as_a_tiff(picture):
    with pytest.raises(Refused, match="TIFF"):
        render(picture("hpredict_cmyk.tiff"), limits())


def test_a_detailed_photograph_is_light_on_a_phone_and_true_to_a_full_decode(real_data):
    data = (real_data / "photos" / "tea-gardens.jpg").read_bytes()

    small = render(data, limits()).renditions["small"]

    assert len(small) <= 250_000
    assert difference(opened(small), opened(data).resize((1200, 800), Image.Resampling.LANCZOS)) < 6

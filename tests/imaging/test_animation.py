import pytest
from PIL import ExifTags, Image, ImageSequence

from facemash.imaging import Refused, render, render_card, render_detail

from .samples import BLUE, GREEN, RED, corners, encoded, limits, noise, opened, shown

ANIMATED_FORMATS = ["GIF", "WEBP", "PNG", "AVIF"]


def animated(format, frames=None, size=(48, 32), **options):
    first, *rest = frames or [Image.new("RGB", size, colour) for colour in (RED, GREEN, BLUE)]
    options.setdefault("duration", 50)
    return encoded(first, format, save_all=True, append_images=rest, **options)


def played(image):
    return [(corners(frame)[0], frame.info["duration"]) for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("format", ANIMATED_FORMATS)
def test_every_rendition_keeps_the_frames_and_their_timing(format):
    data = animated(format, size=(480, 64), duration=[40, 250, 1000])

    for rendition in [*render(data, limits()).renditions.values(), render_detail(data, limits())]:
        assert played(opened(rendition)) == [(RED, 40), (GREEN, 250), (BLUE, 1000)]


def test_frames_without_a_delay_play_as_they_do_in_a_browser():
    assert played(shown(animated("GIF", duration=0))) == [(RED, 100), (GREEN, 100), (BLUE, 100)]


@pytest.mark.parametrize(
    ("format", "options", "plays"),
    [("GIF", {"loop": 0}, 0), ("GIF", {}, 1), ("GIF", {"loop": 2}, 3), ("PNG", {"loop": 2}, 2)],
)
def test_an_animation_plays_as_many_times_as_the_original(format, options, plays):
    assert shown(animated(format, **options)).info["loop"] == plays


def test_the_fallback_still_of_an_apng_is_not_played():
    assert played(shown(animated("PNG", default_image=True))) == [(GREEN, 50), (BLUE, 50)]


@pytest.mark.parametrize(
    ("format", "options"), [("GIF", {"disposal": 2}), ("PNG", {}), ("WEBP", {})]
)
def test_a_sprite_on_a_clear_ground_leaves_no_trail(format, options):
    frames = [Image.new("RGBA", (30, 10)) for _ in range(3)]
    for step, frame in enumerate(frames):
        frame.paste((*RED, 255), (10 * step, 0, 10 * step + 10, 10))

    result = ImageSequence.Iterator(shown(animated(format, frames, **options)))

    assert [frame.convert("RGBA").getbbox() for frame in result] == [f.getbbox() for f in frames]


def test_a_sideways_animation_is_turned_upright():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6

    rendered = render(animated("WEBP", exif=exif), limits())

    assert (
        (rendered.width, rendered.height) == opened(rendered.renditions["large"]).size == (32, 48)
    )


def test_footage_between_black_bars_is_not_sent_to_phones_losslessly():
    frames = [Image.new("RGB", (300, 400)) for _ in range(6)]
    for step, frame in enumerate(frames):
        frame.paste(noise(90 + step, 60).resize((300, 180)), (0, 110))

    assert len(render(animated("PNG", frames), limits()).renditions["small"]) < 150_000


@pytest.mark.slow
@pytest.mark.parametrize("calm_frames", [0, 6], ids=["busy throughout", "after a calm start"])
def test_a_heavy_animation_is_made_smaller_until_a_phone_can_take_it(calm_frames):
    grain = noise(700, 500)
    frames = [Image.new("RGB", (600, 400), (n, 0, 0)) for n in range(0, 20 * calm_frames, 20)]
    frames += [grain.crop((n, n, n + 600, n + 400)) for n in range(24)]

    rendered = render(animated("PNG", frames, compress_level=1), limits())

    assert (rendered.width, rendered.height) == opened(rendered.renditions["large"]).size
    for size, most in {"thumbnail": 1e6, "small": 3e6, "large": 6e6}.items():
        assert most / 3 < len(rendered.renditions[size]) <= most
        assert opened(rendered.renditions[size]).n_frames == len(frames)


def test_a_card_shows_the_first_frame():
    rendition = render(animated("GIF"), limits()).renditions["small"]

    assert corners(opened(render_card(rendition))) == [RED] * 4


@pytest.mark.parametrize("format", ANIMATED_FORMATS)
def test_too_many_frames_are_refused(format):
    assert render(animated(format), limits(max_frames=3)).width == 48
    with pytest.raises(Refused, match="limit of 2 frames"):
        render(animated(format), limits(max_frames=2))


def test_too_many_pixels_over_all_frames_are_refused():
    data = animated("GIF", [Image.new("L", (2, 2), shade) for shade in range(200)])
    on_a_large_canvas = data[:6] + (2000).to_bytes(2, "little") * 2 + data[10:]

    with pytest.raises(Refused, match="800 megapixels in all its frames"):
        render(on_a_large_canvas, limits())


@pytest.mark.parametrize("format", ANIMATED_FORMATS)
def test_an_animation_cut_off_in_a_later_frame_is_refused(format):
    data = animated(format, [noise(64, 64).rotate(angle) for angle in (0, 90, 180)])

    with pytest.raises(Refused, match="cut off"):
        render(data[: len(data) * 5 // 6], limits())


def test_a_gif_that_lacks_only_its_trailer_is_whole():
    assert shown(animated("GIF")[:-1]).n_frames == 3

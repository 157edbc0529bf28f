"""A file that a browser shows is added, and a refusal gives the true cause."""

import io
import struct
import zlib

import pytest
from PIL import Image, ImageCms

from facemash.imaging import Refused, render
from tests.imaging.samples import (
    BLUE,
    GREEN,
    RED,
    YELLOW,
    corners,
    encoded,
    limits,
    noise,
    quarters,
    shown,
)

TRAILERS = {
    "none": b"",
    "padding": bytes(500),
    "markers": b"\0\0\xe1\x08\xff\xc0\0\2 panorama \xff\xda\xff\xd9" + bytes(200) + b"SEFT",
    "another picture": encoded(noise(8, 8), "JPEG"),
}


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def with_chunk(extra):
    png = encoded(quarters())
    return png[:33] + extra + png[33:]


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str
)
@pytest.mark.parametrize("trailer", TRAILERS)
def test_a_whole_jpeg_needs_no_end_marker_whatever_follows(trailer, options):
    whole = encoded(noise(96, 64), "JPEG", **options)
    assert shown(whole[:-2] + TRAILERS[trailer]).tobytes() == shown(whole).tobytes()
    if trailer in ("none", "padding"):
        with pytest.raises(Refused, match="cut off or damaged"):
            shown(whole[: len(whole) // 2] + TRAILERS[trailer])


@pytest.mark.parametrize(
    "extra",
    [
        lambda: chunk(b"zTXt", b"workflow\0\0" + zlib.compress(bytes(2**25), 1)),
        lambda: chunk(b"iTXt", b"prompt\0\1\0\0\0" + zlib.compress(b"a" * 2**22)),
        lambda: chunk(b"tEXt", b"parameters\0" + b"a" * 2**21) * 3,
        lambda: chunk(b"iCCP", b"huge\0\0" + zlib.compress(bytes(2**25), 1)),
        lambda: chunk(b"tEXt", b"Comment\0wrong checksum")[:-1] + b"?",
    ],
    ids=["zTXt", "iTXt", "tEXt", "iCCP", "checksum"],
)
def test_a_png_is_added_whatever_its_other_chunks_hold(extra):
    assert corners(shown(with_chunk(extra()))) == [RED, GREEN, BLUE, YELLOW]


def test_a_large_profile_is_still_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    extra = chunk(b"iCCP", b"swapped\0\0" + zlib.compress(swapped + bytes(2**21)))
    assert corners(shown(with_chunk(extra)))[:2] == [GREEN, RED]


@pytest.mark.parametrize(("depth", "row"), [(2, b"\x90"), (4, b"\x21")])
def test_a_grey_png_of_few_bits_keeps_its_transparency(depth, row):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 1, depth, 0, 0, 0, 0))
    rest = (
        chunk(b"tRNS", b"\0\2") + chunk(b"IDAT", zlib.compress(b"\0" + row)) + chunk(b"IEND", b"")
    )
    alpha = shown(b"\x89PNG\r\n\x1a\n" + header + rest).getchannel("A")
    assert alpha.tobytes() == b"\0\xff"


def test_a_tiff_says_when_pages_were_left_out():
    pages = encoded(quarters(), "TIFF", save_all=True, append_images=[noise(8, 8)])
    assert "only the first" in render(pages, limits()).note
    assert render(encoded(quarters(), "TIFF"), limits()).note == ""


def test_an_intact_file_of_an_unknown_kind_is_not_called_damaged():
    twelve_bits = encoded(quarters(), "JPEG").replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c")
    with pytest.raises(Refused, match=r"cannot be read \(.*12-bit") as refusal:
        shown(twelve_bits)
    assert "damaged" not in str(refusal.value)


def test_every_pixel_is_kept_where_a_set_asks():
    source = noise(2100, 30)
    rendered = render(encoded(source), limits(), exact=True)
    for size in ("small", "large"):
        assert Image.open(io.BytesIO(rendered.renditions[size])).tobytes() == source.tobytes()
    with pytest.raises(Refused, match="shows every pixel"):
        render(encoded(Image.new("1", (16_384, 1))), limits(), exact=True)


def test_the_real_awkward_files(real_data):
    def read(name):
        return (real_data / name).read_bytes()

    assert shown(read("awkward/grey4-trns.png")).getpixel((0, 0))[3] == 0
    for name in ("panorama-no-eoi.jpg", "big-icc.png"):
        assert min(shown(read(f"awkward/{name}")).size) > 1
    for name in ("awkward/two-ipma.avif", "pictures/hpredict_cmyk.tiff"):
        with pytest.raises(Refused, match="of a kind that cannot be read"):
            shown(read(name))

import struct

import pytest
from PIL import ExifTags, Image, ImageCms

from facemash.imaging.pixels.profiles import adobe_rgb_profile, coded_profile

from .samples import encoded, png_chunk, shown

# One orange. The values in other spaces come from those spaces' published matrices.
SRGB, DISPLAY_P3, ADOBE_RGB = (215, 93, 31), (200, 100, 50), (188, 94, 41)
P3_PROFILE = coded_profile(12, 13)


def flat(colour, mode="RGB"):
    return Image.new(mode, (64, 64), colour)


def colour_of(data):
    return shown(data).getpixel((32, 32))


def close_to(colour):
    return pytest.approx(colour, abs=3)


def with_cicp(image, primaries, transfer):
    data = encoded(image)
    return data[:33] + png_chunk(b"cICP", bytes([primaries, transfer, 0, 1])) + data[33:]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC"])
def test_an_embedded_profile_is_converted_to_srgb(format):
    image = flat(DISPLAY_P3)
    image.info["icc_profile"] = P3_PROFILE

    assert colour_of(encoded(image, format, icc_profile=P3_PROFILE)) == close_to(SRGB)


def test_conversion_leaves_transparency_alone():
    data = encoded(flat((*DISPLAY_P3, 128), "RGBA"), icc_profile=P3_PROFILE)

    assert colour_of(data) == close_to((*SRGB, 128))


def test_a_palette_is_converted_too():
    assert colour_of(encoded(flat(DISPLAY_P3, "P"), icc_profile=P3_PROFILE)) == close_to(SRGB)


def test_a_heic_that_only_names_display_p3_is_converted():
    data = encoded(flat(DISPLAY_P3), "HEIC", color_primaries=12, transfer_characteristics=13)

    assert colour_of(data) == close_to(SRGB)


def test_an_avif_that_only_names_display_p3_is_converted():
    data = encoded(flat(DISPLAY_P3), "AVIF").replace(b"nclx\0\x01", b"nclx\0\x0c")

    assert colour_of(data) == close_to(SRGB)


def test_a_png_that_only_names_display_p3_is_converted():
    assert colour_of(with_cicp(flat(DISPLAY_P3), 12, 13)) == close_to(SRGB)


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_an_hdr_grey_card_comes_out_as_mid_grey(transfer):
    """BT.2408 puts it at 38% of the signal in both PQ and HLG, which is 26 nits."""
    assert colour_of(with_cicp(flat((97,) * 3), 9, transfer)) == close_to((100,) * 3)


def test_a_camera_jpeg_marked_adobe_rgb_only_in_exif_is_converted():
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}

    assert colour_of(encoded(flat(ADOBE_RGB), "JPEG", exif=exif)) == close_to(SRGB)


@pytest.mark.parametrize(("mode", "alpha"), [("L", ()), ("LA", (99,))])
@pytest.mark.parametrize(("linear", "expected"), [(1, 13), (128, 188)])
def test_a_grey_profile_is_applied(mode, alpha, linear, expected):
    linear_grey = coded_profile(1, 8).replace(b"RGB ", b"GRAY", 1).replace(b"gTRC", b"kTRC", 1)

    data = encoded(flat((linear, *alpha), mode), icc_profile=linear_grey)

    assert colour_of(data) == close_to((expected,) * 3 + alpha)


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize(
    ("gamma", "also", "expected"),
    [(100_000, b"", 188), (45_455, b"", 128), (0, b"", 128), (100_000, b"\0", 128)],
    ids=["linear", "usual", "nonsense", "overruled by sRGB"],
)
def test_the_gamma_of_a_png_is_applied(mode, gamma, also, expected):
    data = encoded(flat(128, "L").convert(mode))
    chunks = png_chunk(b"gAMA", struct.pack(">I", gamma)) + (also and png_chunk(b"sRGB", also))

    assert colour_of(data[:33] + chunks + data[33:]) == close_to((expected,) * 3)


def test_the_profile_in_a_bmp_is_converted():
    plain = encoded(flat(DISPLAY_P3), "BMP")
    pixels = plain[54:]
    colour = struct.pack("<16x4s52xII4x", b"DEBM", 124 + len(pixels), len(P3_PROFILE))
    header = plain[:10] + struct.pack("<II", 14 + 124, 124) + plain[18:54] + colour

    assert colour_of(header + pixels + P3_PROFILE) == close_to(SRGB)


def test_a_lab_tiff_is_converted():
    to_lab = ImageCms.buildTransform(
        ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB"), "RGB", "LAB"
    )

    assert colour_of(encoded(to_lab.apply(flat(SRGB)), "TIFF")) == close_to(SRGB)


@pytest.mark.parametrize(
    "profile",
    [
        b"not a profile",
        P3_PROFILE[:200],
        P3_PROFILE[:128] + struct.pack(">I", 2**31) + P3_PROFILE[132:],
        adobe_rgb_profile().replace(b"RGB ", b"CMYK", 1),
    ],
    ids=["junk", "cut off", "false tag count", "for another mode"],
)
def test_an_unusable_profile_is_ignored(profile):
    assert colour_of(encoded(flat(SRGB), icc_profile=profile)) == SRGB

"""Which pictures the demo has: their titles, seeds and palettes."""

import io
from collections.abc import Callable, Iterator
from functools import partial

from numpy.random import Generator, default_rng
from PIL import Image

from facemash.demo.aurora import aurora
from facemash.demo.blooms import bloom
from facemash.demo.contours import contours
from facemash.demo.dunes import dunes
from facemash.demo.noise import Size
from facemash.demo.paint import add_grain
from facemash.demo.planets import planets
from facemash.demo.ridges import ridges
from facemash.demo.sea import sea
from facemash.demo.tiles import bauhaus, truchet

WIDE, TALL, SQUARE = (1500, 1000), (1000, 1400), (1200, 1200)

Style = Callable[[Generator, Size], Image.Image]

# fmt: off
PICTURES: tuple[tuple[str, int, Size, Style], ...] = (
    ("Last Light", 1, WIDE, partial(
        ridges, air="2f2c63 6b4a86 cf6f86 ffb183 fff0cf", land="c97a8c 7d4a7d 3c2d5c 120f2a",
        mist="f7a793", sun=(0.66, 0.33, 54))),
    ("Golden Hour", 2, WIDE, partial(
        sea, air="27456b 7a7591 e58f70 ffc477 fff6d6", water="0d2238 2f4a66 b0766c ffb866 fff6d6",
        horizon=0.58, sun=(0.62, 0.5, 46))),
    ("Playroom", 3, WIDE, partial(
        bauhaus, inks="f3e9d6 e2492f f2b12e 1f4e8c 1c1d24", side=250)),
    ("Northern Lake", 4, WIDE, partial(
        aurora, night="040a1e 082040 14506a", lights="35f0a4 7a48e0")),
    ("Red Sands", 5, WIDE, partial(
        dunes, air="1f6688 5ea3b3 bcd3c4 fbe0b8 fffaea", lit="ffbc70 f08c48 c95e34",
        shade="5e2733 8a3a38 b0523a", sun=(0.8, 0.2, 40))),
    ("Ringed Giant", 6, WIDE, partial(
        planets, space="06060f 11142e 2d2a58", bands="7a452f c98a55 ecc896 fff3dc",
        planet=(770, 500, 285), moons=((230, 230, 30), (1290, 800, 15)), tilt=-0.33, ringed=True)),
    ("Lagoon", 7, WIDE, partial(
        contours, sheets="06213d 0b4a70 12859a 5cc4b8 cdebd3 f8efd8", levels=11, fall=-0.4)),
    ("Dahlia", 8, SQUARE, partial(
        bloom, ground="10262b", petals="3d0a26 a01f45 ee5a5a ffa284 ffe6cf", centre=(600, 600),
        radius=540, count=230, point=0.6)),
    ("Trade Winds", 9, WIDE, partial(
        truchet, paper="f4ecdc", inks="16324f 23668a 5fa8a8 f0c05a cf4636", side=500)),
    ("Morning Mist", 10, WIDE, partial(
        ridges, air="6fa9b8 a7cdca e3e8cf fdf1cd fffef5", land="9dbfba 5c9496 28606b 08242e",
        mist="eef2dc", sun=(0.28, 0.27, 42))),
    ("Moon Path", 11, TALL, partial(
        sea, air="050b22 0e2148 23487a 6f97b8 f4f6ea", water="030918 0b2044 2c5682 9dbdd0 fbfbee",
        horizon=0.56, sun=(0.46, 0.27, 58), stars=260)),
    ("Long Player", 12, WIDE, partial(
        truchet, paper="24181a", inks="c2412d ee7f33 f6bd4f f8ebcf", side=250)),
    ("Night Crossing", 13, WIDE, partial(
        dunes, air="070b26 161f52 3a3f85 8a79b0 fdf6e8", lit="c3b2dc 8580bd 4d5096",
        shade="0f1238 1c2152 2f3470", sun=(0.24, 0.19, 44), stars=450)),
    ("Blue Neighbour", 14, WIDE, partial(
        planets, space="030711 071a2e 10435a", bands="123a7a 2278b5 5cc3d6 e2fbf5",
        planet=(1080, 800, 610), moons=((330, 290, 52),), tilt=0.42)),
    ("Slot Canyon", 35, WIDE, partial(
        contours, sheets="2b0f2e 6e1f3f bd4038 ee8445 f9c583 fdeed8", levels=10, fall=0.5)),
    ("Ember Ridge", 16, TALL, partial(
        ridges, air="b93a36 e2623a f79a4a ffcf78 fff7dc", land="ee8f52 c04a3a 6e2236 230d20",
        mist="ffc27a", sun=(0.42, 0.35, 96))),
    ("Violet Hour", 17, WIDE, partial(
        aurora, night="0b0722 1e1248 53307a", lights="ff6fae 3f6cff")),
    ("Garden Wall", 18, SQUARE, partial(
        bauhaus, inks="f5ebdc 17453f 6f9c84 e9a99a cf5f3c e5b552", side=300)),
    ("Rose Tide", 19, WIDE, partial(
        sea, air="6f8fc4 b4a5d2 f4b3bd ffd9c0 fffaf0", water="27507c 6a86b4 dba6bb ffd3bd fffaf0",
        horizon=0.5, sun=(0.34, 0.39, 38))),
    ("Echeveria", 20, WIDE, partial(
        bloom, ground="06181f", petals="06181f 1b5259 4f9a8c a9d3b6 f7c9c0", centre=(900, 470),
        radius=1320, count=150, point=1.1)),
    ("Night Bloom", 21, WIDE, partial(
        bloom, ground="0e1230", petals="0e1230 35288c 7a4fd0 ee7fb4 ffe2a8", centre=(430, 640),
        radius=1000, count=420, point=1.4)),
    ("Apricot Dunes", 22, WIDE, partial(
        dunes, air="8b7fb8 d29ab4 f8b9a8 ffddbd fffbee", lit="ffdcb8 f9b096 e08a86",
        shade="6a4a84 925f90 b87896", sun=(0.62, 0.33, 70))),
    ("Rose Orbit", 23, SQUARE, partial(
        planets, space="0d0618 2a1038 6b2552", bands="5a2466 c8507e f79a8e ffe7d2",
        planet=(600, 610, 245), moons=((980, 220, 36),), tilt=0.5, ringed=True)),
    ("Green Valley", 24, WIDE, partial(
        contours, sheets="0c2422 1b4d3e 4a8250 a3b95e ebdc94 fbf5df", levels=13, fall=-0.1)),
)
# fmt: on


def draw_demo() -> Iterator[tuple[str, bytes]]:
    """Each picture's title and JPEG bytes, the same on every call."""
    for title, seed, size, style in PICTURES:
        rng = default_rng(seed)
        jpeg = io.BytesIO()
        add_grain(style(rng, size), rng).save(jpeg, "JPEG", quality=92, subsampling="4:4:4")
        yield title, jpeg.getvalue()

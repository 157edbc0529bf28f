"""Re-encoding an animation as WebP, with one frame in memory at a time."""

import functools
import math
from typing import Any

from PIL import Image

from facemash.imaging.files.headers import Header, open_image, read_header
from facemash.imaging.files.webp import with_alpha_flag
from facemash.imaging.limits import FOR_RENDITIONS
from facemash.imaging.pixels.colour import source_profile, to_srgb
from facemash.imaging.pixels.decoding import read_orientation, turn_upright, upright_size
from facemash.imaging.pixels.encoding import (
    LOSSLESS_SETTINGS,
    PHOTO_SETTINGS,
    encode_webp,
    is_graphic,
)
from facemash.imaging.pixels.scaling import shrink
from facemash.imaging.sizes import SIZES, Size, rendition_size

# Browsers play a frame of 10 ms or less for 100 ms, and animations are made to suit.
_TOO_BRIEF_MS, _DEFAULT_MS = 10, 100
_MOST_PLAYS = 65535
_LIGHT_BYTES = 250_000
MOST_BYTES = {"thumbnail": 1_000_000, "small": 3_000_000, "large": 6_000_000}
_TRIAL_FRAMES = 4


def animated_renditions(data: bytes, header: Header) -> tuple[Size, dict[str, bytes]]:
    """The upright size, and for each of SIZES the largest version that is light enough."""
    animation = _Animation(data, header)
    original = size = animation.size
    encoded, renditions = b"", {}
    for name in reversed(SIZES):
        wanted = min(size, rendition_size(*original, name))
        if not encoded or wanted != size or len(encoded) > MOST_BYTES[name]:
            if size != animation.size:
                # Going on from the last rendition spares decoding the larger frames again.
                animation = _Animation(encoded, read_header(encoded, "WebP", FOR_RENDITIONS))
            size, encoded = animation.encode_within(wanted, MOST_BYTES[name])
        renditions[name] = encoded
    return original, renditions


def _lighter(size: Size, share: float) -> Size:
    """Bytes fall about as the area does. Aiming lower makes another try unlikely."""
    scale = 0.85 * math.sqrt(share)
    return max(1, int(size[0] * scale)), max(1, int(size[1] * scale))


class _Animation:
    def __init__(self, data: bytes, header: Header) -> None:
        self._data = with_alpha_flag(data) if header.format == "WebP" else data
        self._header = header
        source = self.open_source()
        # An APNG may begin with a still for viewers that cannot animate.
        self._first = 1 if source.info.get("default_image") else 0
        self._profile = source_profile(source, data)
        self._plays = _plays(source)
        self._durations = []
        graphic_frames = 0
        for index in range(self._first, self._first + header.frames):
            source.seek(index)
            source.load()
            duration = source.info.get("duration", 0)
            self._durations.append(duration if duration > _TOO_BRIEF_MS else _DEFAULT_MS)
            graphic_frames += is_graphic(source)
        self._graphic = graphic_frames > 0.9 * header.frames
        self._orientation = read_orientation(source)
        self.size = upright_size(header.size, self._orientation)

    def encode_within(self, size: Size, most_bytes: int) -> tuple[Size, bytes]:
        frames = self._header.frames
        if frames > 4 * _TRIAL_FRAMES:
            # A few frames show whether a try at this size would be hopeless.
            first, few = (len(self._encode(size, PHOTO_SETTINGS, n)) for n in (1, _TRIAL_FRAMES))
            expected = (few - first) * frames / (_TRIAL_FRAMES - 1)
            if expected > 2 * most_bytes:
                size = _lighter(size, most_bytes / expected)
        while len(encoded := self._encode_all(size)) > most_bytes:
            size = _lighter(size, most_bytes / len(encoded))
        return size, encoded

    def _encode_all(self, size: Size) -> bytes:
        encode = functools.partial(self._encode, size, frames=self._header.frames)
        if not self._graphic:
            return encode(PHOTO_SETTINGS)
        lossless = encode(LOSSLESS_SETTINGS)
        if len(lossless) <= _LIGHT_BYTES:
            return lossless
        # Footage between black bars passes for line art. Real line art gains little from loss.
        lossy = encode(PHOTO_SETTINGS)
        return lossy if 2 * len(lossy) < len(lossless) else lossless

    def _encode(self, size: Size, settings: dict[str, Any], frames: int) -> bytes:
        encoded = encode_webp(
            _LazyFrames(self, size, frames),
            save_all=True,
            duration=self._durations,
            loop=self._plays,
            background=(0, 0, 0, 0),
            kmax=0,  # key frames only serve seeking, and double the work
            **settings,
        )
        return with_alpha_flag(encoded)

    def open_source(self) -> Image.Image:
        return open_image(self._data, self._header.format)

    def frame(self, source: Image.Image, index: int, size: Size) -> Image.Image:
        source.seek(self._first + index)
        # Always a copy: the decoder draws the next frame over its own.
        if source.size != self._header.size:
            frame = source.convert("RGBA").crop((0, 0, *self._header.size))
        else:
            frame = source.copy()
        frame = shrink(frame, upright_size(size, self._orientation), frame.size)
        return turn_upright(to_srgb(frame, self._profile), self._orientation).convert("RGBA")


class _LazyFrames(Image.Image):
    """A multi-frame image whose frames are made as the encoder seeks to them."""

    def __init__(self, animation: _Animation, size: Size, frames: int) -> None:
        super().__init__()
        self._animation, self._mode, self._size = animation, "RGBA", size
        self.n_frames = frames
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame == 0:
            # Pillow's APNG reader does not rewind cleanly.
            self._source = self._animation.open_source()
        self.im = self._animation.frame(self._source, frame, self.size).im
        self._position = frame

    def tell(self) -> int:
        return self._position


def _plays(source: Image.Image) -> int:
    """How many times the animation runs; 0 is for ever."""
    loop: int | None = source.info.get("loop")
    if source.format == "GIF" and loop != 0:
        loop = 1 + (loop or 0)  # a GIF counts repeats
    return min(loop or 0, _MOST_PLAYS)

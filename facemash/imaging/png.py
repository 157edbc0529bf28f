"""Walks over a PNG's chunks, for what Pillow finds out too late or not at all."""

import math
import struct
import zlib
from collections.abc import Iterator

from PIL import Image

from facemash.imaging.sizes import Size

_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_INFLATE_STEP = 2**14


def measure(data: bytes) -> tuple[Size, int, int]:
    """The size, the number of frames, and the bits in a pixel. Raises on damaged pixel data."""
    described: dict[bytes, memoryview] = {}
    for kind, body, checksum in _chunks(data):
        if kind in (b"IDAT", b"fdAT"):
            # Pillow skips this check, and would show the garbage.
            if zlib.crc32(body, zlib.crc32(kind)) != checksum:
                raise ValueError("the pixels fail their checksum")
        elif kind in (b"IHDR", b"acTL"):
            if kind in described:
                raise ValueError("the file describes itself twice")
            described[kind] = body
    width, height, depth, colour_type = struct.unpack_from(">IIBB", described[b"IHDR"])
    frames = int.from_bytes(described[b"acTL"][:4]) if b"acTL" in described else 1
    return (width, height), frames, depth * _CHANNELS[colour_type]


def ends_early(data: bytes, decoded: Image.Image) -> bool:
    """Whether rows are missing, which Pillow quietly leaves blank."""
    if any(decoded.crop((0, decoded.height - 1, *decoded.size)).tobytes()):
        return False
    (width, height), _, bits = measure(data)
    missing = height * (1 + math.ceil(width * bits / 8))
    inflater = zlib.decompressobj()
    for kind, body, _ in _chunks(data):
        for start in range(0, len(body) if kind == b"IDAT" else 0, _INFLATE_STEP):
            missing -= len(inflater.decompress(body[start : start + _INFLATE_STEP]))
            if missing <= 0:
                return False
    return True


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview, int]]:
    offset = 8
    while offset + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, offset)
        if kind == b"IEND" or kind == bytes(4):
            return
        start, end = offset + 8, offset + 8 + length
        yield kind, memoryview(data)[start:end], int.from_bytes(data[end : end + 4])
        offset = end + 4

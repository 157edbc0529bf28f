"""Walks over a PNG's chunks, for what Pillow finds out too late or not at all."""

import io
import math
import struct
import zlib
from collections.abc import Iterator

from PIL import Image, PngImagePlugin

from facemash.imaging.limits import Damaged
from facemash.imaging.sizes import Size

_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_INFLATE_STEP = 2**14
# Pillow refuses the whole picture over one chunk that unpacks to more than this. Its own limit,
# a megabyte, is below a printer's profile.
_LARGEST_CHUNK = PngImagePlugin.MAX_TEXT_CHUNK = 2**24
_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
# In all, as stored. Enough for a title and a credit, and too little to unpack past that limit.
_TEXT_BYTES = 16_000
_END = b"\0\0\0\0IEND\xaeB`\x82"


def open_png(data: bytes) -> PngImagePlugin.PngImageFile:
    """As a browser does: whatever is wrong with a chunk that only describes the picture."""
    kept, text_bytes, clear_grey = list[bytes | memoryview]([data[:8]]), 0, None
    is_whole = True
    for kind, body, checksum in _chunks(data):
        is_optional = kind[:1].islower() and kind != b"fdAT"
        if is_optional and (
            zlib.crc32(body, zlib.crc32(kind)) != checksum
            or (kind in _TEXTS and text_bytes + len(body) > _TEXT_BYTES)
            or (kind == b"iCCP" and not _is_readable_profile(body))
        ):
            is_whole = False
            continue
        text_bytes += len(body) * (kind in _TEXTS)
        clear_grey = int.from_bytes(body) if kind == b"tRNS" else clear_grey
        kept += [len(body).to_bytes(4) + kind, body, checksum.to_bytes(4)]
    image = PngImagePlugin.PngImageFile(io.BytesIO(data if is_whole else b"".join([*kept, _END])))
    depth, colour_type = data[24:26]
    if clear_grey is not None and colour_type == 0 and depth in (2, 4):
        # Pillow widens the greys to 8 bits, and not the one that is transparent.
        image.info["transparency"] = clear_grey * 255 // (2**depth - 1)
    return image


def _is_readable_profile(body: memoryview) -> bool:
    packed = bytes(body).partition(b"\0")[2]
    inflater = zlib.decompressobj()
    try:
        inflater.decompress(packed[1:], _LARGEST_CHUNK)
    except zlib.error:
        return False
    return packed[:1] == b"\0" and not inflater.unconsumed_tail


def measure(data: bytes) -> tuple[Size, int, int]:
    """The size, the number of frames, and the bits in a pixel. Raises on damaged pixel data."""
    described: dict[bytes, memoryview] = {}
    for kind, body, checksum in _chunks(data):
        if kind in (b"IDAT", b"fdAT"):
            # Pillow skips this check, and would show the garbage.
            if zlib.crc32(body, zlib.crc32(kind)) != checksum:
                raise Damaged("the pixels fail their checksum")
        elif kind in (b"IHDR", b"acTL"):
            if kind in described:
                raise Damaged("the file describes itself twice")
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

"""WebP's container."""

import struct

from facemash.imaging.sizes import Size

_FLAGS_OFFSET, _ALPHA_FLAG = 20, 0x10


def measure(data: bytes, max_frames: int) -> tuple[Size, int]:
    """The canvas and the number of frames, counting no further than one past the limit."""
    if data[12:16] == b"VP8 ":
        width, height = struct.unpack_from("<HH", data, 26)
        return (width & 0x3FFF, height & 0x3FFF), 1
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return ((bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1), 1
    width, height = (int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
    frames, offset = 0, 12
    while offset + 8 <= len(data) and frames <= max_frames:
        kind, length = struct.unpack_from("<4sI", data, offset)
        frames += kind == b"ANMF"
        offset += 8 + length + length % 2
    return (width, height), max(1, frames)


def with_alpha_flag(data: bytes) -> bytes:
    """libwebp omits it for opaque frames on a clear canvas, which Pillow then reads as black."""
    if data[12:16] != b"VP8X":
        return data
    flagged = bytearray(data)
    flagged[_FLAGS_OFFSET] |= _ALPHA_FLAG
    return bytes(flagged)

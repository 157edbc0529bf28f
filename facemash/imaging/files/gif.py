"""A walk over a GIF's blocks that decodes nothing."""

import re
import struct

from facemash.imaging.sizes import Size

_EXTENSION, _FRAME, _TRAILER = b"!,;"
_BLOCK_START = re.compile(b"[!,;]")


def measure(data: bytes, max_frames: int) -> tuple[Size, int]:
    """The canvas and the number of frames, counting no further than one past the limit.

    Pillow would take a file cut off between two frames' pixels for a shorter animation.
    Here that runs off the end of the data, which raises.
    """
    width, height, flags = struct.unpack_from("<HHB", data, 6)
    offset = 13 + _palette_bytes(flags)
    frames = 0
    # Some encoders leave the trailer out, and browsers do not mind.
    while frames <= max_frames and offset != len(data) and data[offset] != _TRAILER:
        if data[offset] == _EXTENSION:
            offset = _after_sub_blocks(data, offset + 2)
        elif data[offset] == _FRAME:
            left, top, across, down, flags = struct.unpack_from("<4HB", data, offset + 1)
            # A frame that overhangs the canvas enlarges it.
            width, height = max(width, left + across), max(height, top + down)
            offset = _after_sub_blocks(data, offset + 11 + _palette_bytes(flags))
            frames += 1
        elif following := _BLOCK_START.search(data, offset):
            offset = following.start()
        else:
            break
    return (width, height), frames


def _palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _after_sub_blocks(data: bytes, offset: int) -> int:
    while length := data[offset]:
        offset += length + 1
    return offset + 1

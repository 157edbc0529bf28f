"""WebP's container."""

_FLAGS_OFFSET, _ALPHA_FLAG = 20, 0x10


def with_alpha_flag(data: bytes) -> bytes:
    """libwebp omits it for opaque frames on a clear canvas, which Pillow then reads as black."""
    if data[12:16] != b"VP8X":
        return data
    flagged = bytearray(data)
    flagged[_FLAGS_OFFSET] |= _ALPHA_FLAG
    return bytes(flagged)

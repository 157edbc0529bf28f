"""Small files that cost a decoder far more than a photograph does."""

import io
import random
import re
from typing import Any

from PIL import Image


def repeated_scans(times: int, size: tuple[int, int] = (16000, 12000)) -> bytes:
    """A flat progressive JPEG. Each repeat of its second scan is a pass over all of it."""
    data = _saved(Image.new("L", size, 90), "JPEG", progressive=True)
    start = [found.start() for found in re.finditer(b"\xff\xda", data)][1]
    end = data.index(b"\xff\xc4", start)
    return data[:end] + data[start:end] * times + data[end:]


def busy_animation() -> bytes:
    """100 frames of 4 megapixels. Their repeating noise packs well as PNG, and badly as WebP."""
    chance = random.Random(1)

    def frame() -> Image.Image:
        rows = b"".join(chance.randbytes(20) * 50 for _ in range(8))
        noise = Image.frombytes("L", (1000, 1000), rows * 125)
        return noise.resize((2000, 2000), Image.Resampling.NEAREST)

    return _saved(frame(), "PNG", save_all=True, append_images=[frame() for _ in range(99)])


def large_png() -> bytes:
    """50 megapixels, with transparency."""
    return _saved(Image.new("RGBA", (8160, 6120), (0, 128, 128, 200)), "PNG")


def largest_progressive() -> bytes:
    """173 megapixels in colour: the most memory that an entry's header may ask for."""
    return _saved(Image.new("RGB", (15200, 11400), "teal"), "JPEG", progressive=True)


def endless_comments() -> bytes:
    """A tiny GIF behind millions of empty comments. No header says that it is costly."""
    data = _saved(Image.new("L", (8, 8)), "GIF")
    at = data.index(b",\0\0\0\0")
    return data[:at] + b"!\xfe\x01a\0" * 2_000_000 + data[at:]


def _saved(image: Image.Image, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()

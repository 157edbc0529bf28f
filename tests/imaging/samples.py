"""Small generated pictures and zips, and ways to look at the results."""

import io
import random
import re
import struct
import zipfile
import zlib
from dataclasses import fields

import pillow_heif
from PIL import Image, ImageChops, ImageStat

import config
from facemash.imaging import Limits, render
from facemash.intake import Batch

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIC", "GIF", "TIFF", "BMP"]


def limits(**changes):
    names = {"max_zip_files": "MAX_ZIP_ENTRIES", "max_seconds": "MAX_DECODING_SECONDS"}
    defaults = {f.name: getattr(config, names.get(f.name, f.name.upper())) for f in fields(Limits)}
    return Limits(**defaults | changes)


def encoded(image, format="PNG", **options):
    buffer = io.BytesIO()
    if format == "HEIC":
        pillow_heif.from_pillow(image).save(buffer, **options)
    else:
        image.save(buffer, format, **options)
    return buffer.getvalue()


def quarters(width=96, height=64):
    """Red and green above, blue and yellow below."""
    image = Image.new("RGB", (2, 2))
    image.putdata([RED, GREEN, BLUE, YELLOW])
    return image.resize((width, height), Image.Resampling.NEAREST)


def noise(width, height):
    return Image.frombytes("RGB", (width, height), random.Random(1).randbytes(width * height * 3))


def opened(data):
    return Image.open(io.BytesIO(data))


def shown(data, size="large"):
    return opened(render(data, limits()).renditions[size])


def corners(image):
    """The colour in the middle of each quarter, rounded to full or no intensity."""
    middles = image.convert("RGB").resize((2, 2), Image.Resampling.NEAREST)
    pure = middles.point(lambda value: 255 * (value > 127))
    return [pure.getpixel((x, y)) for y in (0, 1) for x in (0, 1)]


def difference(first, second):
    """The mean absolute difference in the worst channel, from 0 to 255."""
    return max(ImageStat.Stat(ImageChops.difference(first, second)).mean)


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_claiming(width, height):
    """A small PNG whose header states another size."""
    data = encoded(quarters())
    return (
        data[:8] + png_chunk(b"IHDR", struct.pack(">II", width, height) + data[24:29]) + data[33:]
    )


def repeating_scans(times, size):
    """A flat progressive JPEG. Each repeat of its second scan costs a pass over all of it."""
    data = encoded(Image.new("L", size, 90), "JPEG", progressive=True)
    start = [found.start() for found in re.finditer(b"\xff\xda", data)][1]
    end = data.index(b"\xff\xc4", start)
    return data[:end] + data[start:end] * times + data[end:]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def uploaded(data, name="upload.zip", **changes):
    batch = Batch(limits(**changes))
    batch.add_stream(name, io.BytesIO(data))
    return batch


def paths(batch):
    return [file.path for file in batch.files]

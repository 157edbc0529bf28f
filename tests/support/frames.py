"""Frames as cameras write them."""

import io
import random
import struct

import pillow_heif
from PIL import ExifTags, Image, ImageFilter, TiffImagePlugin


def scene(name, size=(240, 160), shift=0, blur=0):
    """Patches of colour with a fine grain. `shift` is how far the camera moved, in per cent."""
    rng = random.Random(name)
    patches = Image.frombytes("RGB", (6, 4), rng.randbytes(72))
    image = patches.resize(size, Image.Resampling.BICUBIC, (shift * 0.06, 0, 5.4 + shift * 0.06, 4))
    grain = Image.frombytes("L", size, rng.randbytes(size[0] * size[1])).convert("RGB")
    return Image.blend(image, grain, 0.1).filter(ImageFilter.GaussianBlur(blur))


def shot(image, second=None, camera="", kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = camera
    if second is not None:
        minute, whole = divmod(int(second), 60)
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        tags[ExifTags.Base.DateTimeOriginal] = f"2024:06:01 12:{minute:02}:{whole:02}"
        if second % 1:
            tags[ExifTags.Base.SubsecTimeOriginal] = f"{second % 1:.2f}"[2:]
    file = io.BytesIO()
    if kind == "HEIC":
        pillow_heif.from_pillow(image).save(file, exif=exif.tobytes())
    else:
        image.save(file, kind, exif=exif, quality=90)
    return file.getvalue()


def dng(size=(320, 240), preview=None, orientation=1, second=0):
    """A grey sensor's data, behind a JPEG preview if one is given."""

    def directory(at, tags, content):
        fields = TiffImagePlugin.ImageFileDirectory_v2(prefix=b"II")
        for tag, value in {**tags, 273: 0, 278: tags[257], 279: len(content)}.items():
            fields[tag] = value
        # Pillow points the strip at whatever follows the directory.
        return fields.tobytes(at) + content + bytes(len(content) % 2)

    camera = {271: "Test", 272: "Camera", 274: orientation, 306: f"2024:06:01 12:00:{second:02}"}
    camera[50706] = bytes([1, 4, 0, 0])
    sensor = {254: 0, 256: size[0], 257: size[1], 258: 16, 259: 1, 262: 32803, 277: 1}
    sensor |= {33421: (2, 2), 33422: bytes([0, 1, 1, 2]), 50717: 4095}
    samples = struct.pack("<H", 900) * (size[0] * size[1])
    if preview is None:
        return b"II*\0" + struct.pack("<I", 8) + directory(8, camera | sensor, samples)
    inner = directory(8, sensor, samples)
    first = {254: 1, 256: preview.width, 257: preview.height, 258: (8, 8, 8), 259: 7, 262: 6}
    first |= {277: 3, 330: 8}
    start = 8 + len(inner)
    return (
        b"II*\0"
        + struct.pack("<I", start)
        + inner
        + directory(start, camera | first, shot(preview))
    )

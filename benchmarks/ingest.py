"""How fast `facemash add` takes in photographs, beside a plain Pillow loop.

    python -m benchmarks.ingest PHOTO_FOLDER

The command's time includes its start-up, database and storage, and its memory its workers.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from PIL import Image, ImageOps

from facemash.imaging import SIZES, rendition_size
from facemash.imaging.pixels.colour import to_srgb
from facemash.imaging.pixels.encoding import encode_rendition

CHECKOUT = Path(__file__).parent.parent
TARGET_RATIO = 2.5
TARGET_PEAK_MB = 400


def make_distinct_copies(photos: list[Path], count: int, folder: Path) -> list[Path]:
    """Bytes after a JPEG's end change its hash and nothing else."""
    folder.mkdir()
    copies = [folder / f"photo-{number}.jpg" for number in range(count)]
    for copy, photo in zip(copies, itertools.cycle(photos)):
        copy.write_bytes(photo.read_bytes() + copy.name.encode())
    return copies


def plain_renditions(photo: Path) -> dict[str, bytes]:
    """The obvious way: decode it all, resize it for each size, and encode as Facemash does."""
    with Image.open(photo) as image:
        ImageOps.exif_transpose(image, in_place=True)
        renditions = {}
        for size in SIZES:
            resized = image.resize(rendition_size(*image.size, size), Image.Resampling.BICUBIC)
            in_srgb = to_srgb(resized, image.info.get("icc_profile"))
            renditions[size] = encode_rendition(in_srgb, size, graphic=False)
        return renditions


def time_plain_loop(photos: list[Path], output: Path) -> float:
    output.mkdir()
    started = time.perf_counter()
    for photo in photos:
        for size, rendition in plain_renditions(photo).items():
            (output / f"{photo.stem}-{size}.webp").write_bytes(rendition)
    return time.perf_counter() - started


def time_command(folder: Path, data_folder: Path, checkout: Path) -> tuple[float, float]:
    """Seconds taken, and peak resident memory in MB."""
    # The caller's own settings could point the run at a real database or bucket.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("FACEMASH_") and name != "DATABASE_URL"
    }
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = psutil.Popen(
            [sys.executable, "-m", "facemash", "add", "bench", str(folder)],
            cwd=checkout,
            env=environment | {"FACEMASH_DATA_DIR": str(data_folder)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        peak = 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            sys.exit(f"facemash add failed:\n{log.read().decode(errors='replace')}")
    return seconds, peak / 1e6


def measure(
    photos: list[Path], count: int, plain_count: int, checkout: Path
) -> tuple[float, float, float]:
    """The plain loop's photos a second, the command's, and the command's peak memory."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copies = make_distinct_copies(photos, count, scratch / "photos")
        seconds, peak = time_command(scratch / "photos", scratch / "data", checkout)
        stored = sum(1 for _ in (scratch / "data").rglob("*.webp"))
        if stored < count * len(SIZES):
            sys.exit(f"Expected {count * len(SIZES)} renditions, and found {stored}.")
        sample = copies[:plain_count]
        return len(sample) / time_plain_loop(sample, scratch / "plain"), count / seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `facemash add` beside a plain Pillow loop.")
    parser.add_argument("folder", type=Path, help="a folder of JPEG photographs")
    parser.add_argument("--counts", type=int, nargs="+", default=[100, 1000], help="batch sizes")
    parser.add_argument(
        "--plain-count", type=int, default=100, help="most photos to give the plain loop"
    )
    parser.add_argument("--checkout", type=Path, default=CHECKOUT, help="another version to time")
    arguments = parser.parse_args()
    photos = sorted(
        path for path in arguments.folder.iterdir() if path.suffix.lower() in (".jpg", ".jpeg")
    )
    if not photos:
        parser.error("that folder holds no JPEG files")

    print(f"{len(photos)} photographs, {os.cpu_count()} cores")
    print(f"Target: {TARGET_RATIO} times the plain loop on two cores, under {TARGET_PEAK_MB} MB\n")
    print("| Photos | Plain loop, photos/s | facemash add, photos/s | Ratio | Peak memory |")
    print("|---|---|---|---|---|")
    for count in arguments.counts:
        plain, ours, peak = measure(photos, count, arguments.plain_count, arguments.checkout)
        row = f"| {count:,} | {plain:.2f} | {ours:.2f} | {ours / plain:.2f} | {peak:.0f} MB |"
        print(row, flush=True)


if __name__ == "__main__":
    main()

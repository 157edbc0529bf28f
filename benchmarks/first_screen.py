"""How long `facemash cull` takes to show its first screen, with its pictures, and to read the rest.

python -m benchmarks.first_screen PHOTO_FOLDER
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchmarks.ingest import CHECKOUT, make_distinct_copies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of JPEG photographs")
    parser.add_argument("--count", type=int, default=300)
    arguments = parser.parse_args()
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    environment = {k: v for k, v in os.environ.items() if not k.startswith("FACEMASH_")}
    with tempfile.TemporaryDirectory() as name:
        shoot, data = Path(name, "shoot"), Path(name, "data")
        copies = make_distinct_copies(
            sorted(arguments.folder.glob("*.jpg")), arguments.count, shoot
        )
        started = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-m", "facemash", "cull", shoot, "--no-browser"],
            cwd=CHECKOUT,
            env=environment | {"FACEMASH_DATA_DIR": str(data)},
            stdout=subprocess.PIPE,
            text=True,
        ) as cull:
            assert cull.stdout
            try:
                link = next(filter(None, (re.search(r"(\S+)/admin\S+", s) for s in cull.stdout)))
                browser.open(link[0]).read()
                print(f"The page: {time.perf_counter() - started:.1f} s")
                items = json.load(browser.open(f"{link[1]}/api/v1/sets/cull/sift"))["items"]
                for item in items:
                    browser.open(link[1] + item["small"]).read()
                print(f"The first screen, of {len(items)}: {time.perf_counter() - started:.1f} s")
                next(line for line in cull.stdout if line.startswith("Frames:"))
                print(f"All {arguments.count}: {time.perf_counter() - started:.0f} s")
            finally:
                cull.terminate()
        sizes = (sum(f.stat().st_size for f in files) / 1e6 for files in (copies, data.rglob("*")))
        print("The shoot takes {:.0f} MB, and the cull {:.0f} MB".format(*sizes))


if __name__ == "__main__":
    main()

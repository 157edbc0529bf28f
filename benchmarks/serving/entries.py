"""Forty phones enter a photograph each at one moment, while others vote."""

import io
import json
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.serving import crowd, servers, sites
from benchmarks.serving.servers import Server
from benchmarks.serving.sites import SLUG, Site

_PHONES = 40
_PHONE_PHOTO = (4032, 3024)


def measure(scratch: Path, folder: Path, seconds: float) -> Iterator[tuple[str, str]]:
    site = sites.build(Site(scratch / "entries"), 1000, 0)
    photos = [*map(_as_from_a_phone, sorted(folder.iterdir())[:4])]
    # Bytes after a JPEG's end change its hash and nothing else.
    uploads = [photos[n % len(photos)] + b"%d" % n for n in range(_PHONES)]
    token = site.new_token()
    with servers.facemash(site) as server, ThreadPoolExecutor(_PHONES) as phones:
        _allow_entries(server, token)
        calm = crowd.load(server, seconds)
        memory, started = [server.resident_bytes()], time.monotonic()
        sent = [phones.submit(_enter, server, upload) for upload in uploads]

        def all_arrived() -> bool:
            memory.append(server.resident_bytes())
            return all(each.done() for each in sent)

        busy = crowd.load(server, 120, until=all_arrived)
        took = max(each.result() for each in sent) - started
    megabytes = sum(map(len, uploads)) / 1e6
    yield f"{_PHONES} entries of 12 megapixels, {megabytes:.0f} MB in all", f"{took:.0f} s"
    yield "The server's memory", f"{memory[0] / 1e6:.0f} MB, and at most {max(memory) / 1e6:.0f} MB"
    for label, load in (("before", calm), ("meanwhile", busy)):
        yield f"Voting {label}", f"{load.per_second:,.0f} a second, p99 {load.p99 * 1000:.0f} ms"


def _as_from_a_phone(path: Path) -> bytes:
    saved = io.BytesIO()
    Image.open(path).convert("RGB").resize(_PHONE_PHOTO).save(saved, "JPEG", quality=97)
    return saved.getvalue()


def _allow_entries(server: Server, token: str) -> None:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = json.dumps({"entries_per_voter": 1}).encode()
    address = f"{server.url}/api/v1/sets/{SLUG}"
    urllib.request.urlopen(urllib.request.Request(address, body, headers, method="PATCH")).close()


def _enter(server: Server, photo: bytes) -> float:
    """Returns when the entry was taken."""
    boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(photo), "IMG_0001.jpg")})
    headers = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
    request = urllib.request.Request(f"{server.url}/api/v1/sets/{SLUG}/entries", body, headers)
    urllib.request.urlopen(request, timeout=180).close()
    return time.monotonic()

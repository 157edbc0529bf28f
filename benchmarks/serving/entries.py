"""Forty phones enter a photograph each while others vote; and honest files follow costly ones."""

import asyncio
import http.client
import io
import itertools
import json
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PIL import Image
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.serving import costly_files, crowd, servers, sites
from benchmarks.serving.servers import HOST, Server
from benchmarks.serving.sites import Site

_PHONES = 40
_PHONE_PHOTO, _LARGE_PHOTO = (4032, 3024), (8160, 6120)
# With this between its votes, the crowd casts about 100 a second, as a room of 200 people does.
_ROOM_PAUSE = 0.15
_COSTLY_AT_ONCE = 6

Row = tuple[str, str]
# A path, a body and headers.
Form = tuple[str, bytes, dict[str, str]]


def measure(scratch: Path, folder: Path, seconds: float) -> Iterator[Row]:
    site = sites.build(Site(scratch / "entries"), 1000, 0)
    paths = sorted(folder.iterdir())[:4]
    photos = [_resized(path, _PHONE_PHOTO, "JPEG") for path in paths]
    token = site.new_token()
    with servers.facemash(site) as server:
        _allow_entries(server, token)
        for label, client, pause in (
            ("at a room's pace", _member, _ROOM_PAUSE),
            ("without a pause", crowd.voter, 0),
        ):
            calm = crowd.load(server, seconds, client)
            took, memory, busy = _forty_phones(server, photos, client)
            yield f"{_PHONES} entries of 12 megapixels, with voting {label}", f"{took:.1f} s"
            yield "The server's memory, at most", f"{memory / 1e6:.0f} MB"
            for when, load in (("before", calm), ("meanwhile", busy)):
                p99 = (load.p99 - pause) * 1000
                yield f"Voting {when}", f"{load.per_second:,.0f} a second, p99 {p99:.0f} ms"
    yield from _behind_costly_files(site, token, photos[0], _resized(paths[0], _LARGE_PHOTO, "PNG"))


async def _member(connection: crowd.Connection) -> crowd.Action:
    vote = await crowd.voter(connection)

    async def pause_and_vote() -> None:
        await asyncio.sleep(_ROOM_PAUSE)
        await vote()

    return pause_and_vote


def _forty_phones(
    server: Server,
    photos: list[bytes],
    client: Callable[[crowd.Connection], Awaitable[crowd.Action]],
) -> tuple[float, float, crowd.Load]:
    """Seconds until the last is taken, the peak of memory, and the voting meanwhile."""
    sent: list[Future[float]] = []
    memory, looks = [], itertools.count()
    # Made beforehand, or the voters in this process would wait for that.
    forms = [_form(photos[n % len(photos)]) for n in range(_PHONES)]
    with ThreadPoolExecutor(_PHONES) as phones:

        def all_are_taken() -> bool:
            if not sent:  # once the voters have warmed up
                sent.extend(phones.submit(_timed, server, form) for form in forms)
            if next(looks) % 5 == 0:  # measuring takes processor time from the server
                memory.append(server.resident_bytes())
            return all(each.done() for each in sent)

        voting = crowd.load(server, 120, client, until=all_are_taken)
    return max(each.result() for each in sent), max(memory), voting


def _behind_costly_files(site: Site, token: str, photo: bytes, png: bytes) -> Iterator[Row]:
    """Their senders leave at once. Everything comes from one address."""
    files = {
        "JPEGs with a scan repeated 400 times": costly_files.repeated_scans(400),
        "JPEGs with a scan repeated 90 times": costly_files.repeated_scans(90),
        "APNGs of 100 frames": costly_files.busy_animation(),
        "PNGs of 50 megapixels": costly_files.large_png(),
        "progressive JPEGs of 173 megapixels": costly_files.largest_progressive(),
        "GIFs of two million comments": costly_files.endless_comments(),
    }
    honest = {"entry": (photo, ""), "large entry": (png, ""), "upload": (photo, token)}
    for name, file in files.items():
        with servers.facemash(site) as server, ThreadPoolExecutor() as senders:
            left = [_send(server, _form(file)) for _ in range(_COSTLY_AT_ONCE)]
            time.sleep(1)
            for connection in left:
                connection.close()
            waits = {
                what: senders.submit(_timed, server, _form(*sent)) for what, sent in honest.items()
            }
            memory = [server.resident_bytes()]
            while not all(each.done() for each in waits.values()):
                time.sleep(0.05)
                memory.append(server.resident_bytes())
        times = ", ".join(f"{what} {each.result():.1f} s" for what, each in waits.items())
        yield f"Behind {_COSTLY_AT_ONCE} {name}", f"{times}; at most {max(memory) / 1e6:.0f} MB"


def _resized(path: Path, size: tuple[int, int], format: str) -> bytes:
    saved = io.BytesIO()
    Image.open(path).convert("RGB").resize(size).save(saved, format, quality=97, compress_level=1)
    return saved.getvalue()


def _allow_entries(server: Server, token: str) -> None:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    connection = http.client.HTTPConnection(HOST, server.port)
    connection.request("PATCH", crowd.API, json.dumps({"entries_per_voter": 1}), headers)
    _require_success(connection)


def _form(file: bytes, token: str = "") -> Form:
    """For a visitor's entry or, with a token, for a maintainer's upload."""
    # Bytes after a picture's end change its hash and nothing else.
    distinct = FileStorage(io.BytesIO(file + secrets.token_bytes(8)), "IMG_0001.jpg")
    boundary, body = encode_multipart({"files" if token else "file": distinct})
    headers = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    return f"{crowd.API}/{'items' if token else 'entries'}", body, headers


def _send(server: Server, form: Form) -> http.client.HTTPConnection:
    connection = http.client.HTTPConnection(HOST, server.port, timeout=180)
    connection.request("POST", *form)
    return connection


def _timed(server: Server, form: Form) -> float:
    started = time.monotonic()
    _require_success(_send(server, form))
    return time.monotonic() - started


def _require_success(connection: http.client.HTTPConnection) -> None:
    reply = connection.getresponse()
    body = reply.read()
    connection.close()
    if reply.status >= 300 or json.loads(body).get("rejected"):
        raise RuntimeError(f"The server answered {reply.status}: {body[:200]!r}")

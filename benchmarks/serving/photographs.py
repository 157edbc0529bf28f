"""With real photographs: the waits for the first pair and the next, and voting during an upload."""

import io
import shutil
import statistics
import subprocess
import threading
import time
import urllib.request
import zipfile
from collections.abc import Iterator
from pathlib import Path

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.serving import crowd, servers, sites
from benchmarks.serving.servers import Server
from benchmarks.serving.sites import FACEMASH, SLUG, Site

_UPLOADED = 100
# From the click to the frame after both pictures have changed.
_STOPWATCH = """() => {
    window.waits = [];
    let clicked;
    addEventListener("click", (event) => (clicked = event.timeStamp), true);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => {
        waits.push(performance.now() - clicked);
    }))).observe(document.querySelector(".pair"), {childList: true, subtree: true});
}"""
_COLD_VISITS = 12
# The frame after the first pair is shown, and how far anything has moved.
_FIRST_PAIR = """
    window.shift = 0;
    new PerformanceObserver((list) => list.getEntries().forEach(({value}) => (shift += value)))
        .observe({type: "layout-shift", buffered: true});
    window.shownAt = new Promise(function look(done) {
        if (document.querySelector(".pair.ready")) setTimeout(() => done(performance.now()));
        else requestAnimationFrame(() => look(done));
    });
"""


def measure(scratch: Path, folder: Path, seconds: float) -> Iterator[tuple[str, str]]:
    site = sites.build(Site(scratch / "photographs"), 1000, 0)
    adding = [*FACEMASH, "add", "real", str(folder)]
    subprocess.run(adding, env=site.environment(), capture_output=True, check=True)
    token = site.new_token()
    with servers.facemash(site) as server:
        yield from _cold_phone(server)
        yield from _clicks(server)
        calm = crowd.load(server, seconds)
        upload = threading.Thread(target=_upload, args=(server, token, _zipped(folder)))
        upload.start()
        busy = crowd.load(server, 60, until=lambda: not upload.is_alive())
        upload.join()
    for label, load in (("with no upload", calm), (f"while {_UPLOADED} photographs go in", busy)):
        yield f"Voting {label}", f"{load.per_second:,.0f} a second, p99 {load.p99 * 1000:.0f} ms"


def _zipped(folder: Path) -> io.BytesIO:
    photos, archive = sorted(folder.iterdir()), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for number in range(_UPLOADED):
            # Bytes after a JPEG's end change its hash and nothing else.
            zipped.writestr(
                f"{number}.jpg", photos[number % len(photos)].read_bytes() + b"%d" % number
            )
    archive.seek(0)
    return archive


def _upload(server: Server, token: str, archive: io.BytesIO) -> None:
    boundary, body = encode_multipart({"files": FileStorage(archive, "photos.zip")})
    content_type = f'multipart/form-data; boundary="{boundary}"'
    headers = {"Authorization": f"Bearer {token}", "Content-Type": content_type}
    request = urllib.request.Request(f"{server.url}/api/v1/sets/{SLUG}/items", body, headers)
    urllib.request.urlopen(request).close()


def _cold_phone(server: Server) -> Iterator[tuple[str, str]]:
    from playwright.sync_api import sync_playwright

    link = {"latency": 150, "downloadThroughput": 1.6e6 / 8, "uploadThroughput": 750e3 / 8}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for page, path in (("voting page", "/s/real"), ("front page", "/")):
            waits, shifts = [], []
            for _ in range(_COLD_VISITS):
                tab = browser.new_page(viewport={"width": 390, "height": 664})
                tab.add_init_script(_FIRST_PAIR)
                network = tab.context.new_cdp_session(tab)
                network.send("Network.enable")
                network.send("Network.emulateNetworkConditions", {"offline": False, **link})
                tab.goto(server.url + path)
                waits.append(tab.evaluate("shownAt") / 1000)
                tab.wait_for_load_state("networkidle")
                shifts.append(tab.evaluate("shift"))
                tab.close()
            times = f"median {statistics.median(waits):.1f} s, slowest {max(waits):.1f} s"
            figures = f"{times} of {len(waits)}; layout shift at most {max(shifts):.3f}"
            yield f"First pair on a cold phone, {page}", figures


def _clicks(server: Server) -> Iterator[tuple[str, str]]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for screen, width, height in (("phone", 390, 664), ("desktop", 1440, 900)):
            tab = browser.new_page(viewport={"width": width, "height": height})
            network = tab.context.new_cdp_session(tab)
            network.send("Network.enable")
            # With no cache, every pair is as new as in a large set.
            network.send("Network.setCacheDisabled", {"cacheDisabled": True})
            delay = {"latency": 150, "downloadThroughput": 20e6 / 8, "uploadThroughput": -1}
            network.send("Network.emulateNetworkConditions", {"offline": False, **delay})
            tab.goto(f"{server.url}/s/real", wait_until="networkidle")
            tab.evaluate(_STOPWATCH)
            for _ in range(30):
                tab.locator(".pick.left").click()
                time.sleep(1)
            waits = tab.evaluate("waits")
            figures = f"median {statistics.median(waits):.0f} ms, slowest {max(waits):.0f} ms"
            yield f"From a click to the next pair, {screen}", f"{figures} of {len(waits)}"

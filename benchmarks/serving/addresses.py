"""What each public address costs when it is asked for again and again among votes."""

import time
from collections.abc import Iterator
from pathlib import Path

from flask.testing import FlaskClient

from benchmarks.serving import sites
from benchmarks.serving.crowd import API
from benchmarks.serving.sites import SLUG, Site
from facemash.web import create_app

_REPEATS = 200
_RANKING_PAGE = f"/s/{SLUG}/ranking"
_SETS = {
    "120 pictures": (120, 10_000, 0),
    "100,000 pictures": (100_000, 100_000, 0),
    "an arena of 30 by 2,000": (30, 60_000, 2000),
}


def measure(scratch: Path) -> Iterator[tuple[str, str]]:
    """In this process, so that sending the bytes is left out."""
    for number, (label, (size, votes, prompts)) in enumerate(_SETS.items()):
        site = sites.build(Site(scratch / f"addresses-{number}"), size, votes, prompts=prompts)
        settings = {"DATA_DIR": site.folder, "DATABASE_URL": "", "STORAGE_URL": ""}
        client = create_app(settings | {"TESTING": True, "RATELIMIT_ENABLED": False}).test_client()
        picture = client.get(f"{API}/ballot").get_json()["ballot"]["left"]["id"]
        sites.write_files(site, [picture], sites.drawn_renditions())
        leader = client.get(f"{API}/ranking").get_json()["items"][0]["id"]
        addresses = _addresses(picture, leader) + [f"/s/{SLUG}/breakdown"] * bool(prompts)
        costs = {address: _cost(client, address) for address in addresses}
        yardstick = costs.pop(_RANKING_PAGE)
        yield f"The ranking page, {label}", f"{yardstick * 1000:.1f} ms"
        for address in sorted(costs, key=costs.__getitem__, reverse=True)[:3]:
            name = address.replace(picture, "<id>").replace(leader, "<id>")
            yield f"`{name}`", f"{costs[address] / yardstick:.1f} times"


def _addresses(picture: str, leader: str) -> list[str]:
    pages = ("", "/ranking", "/ranking/live", "/ranking.csv", "/ranking.json", "/meter")
    files = ("large.webp", "card.jpg", "emblem.svg")
    return [
        "/",
        "/ratings",
        "/healthz",
        "/api/v1/sets",
        "/api/v1/openapi.json",
        f"/s/{SLUG}/items/{leader}",
        f"/s/{SLUG}/report?item={picture}",
        *(f"/s/{SLUG}{page}" for page in pages),
        *(f"/media/{picture}/{file}" for file in files),
        *(f"{API}{rest}" for rest in ("", "/ballot", "/ranking?limit=1000", "/export/ranking")),
    ]


def _cost(client: FlaskClient, address: str) -> float:
    """Seconds of processor time a request, after the first, with a vote before each."""
    spent = []
    for _ in range(1 + _REPEATS):
        token = client.get(f"{API}/ballot").get_json()["ballot"]["token"]
        client.post(f"{API}/votes", json={"token": token, "choice": "left"})
        started = time.process_time()
        if (reply := client.get(address, buffered=True)).status_code != 200:
            raise RuntimeError(f"{address} answered {reply.status}")
        spent.append(time.process_time() - started)
    return sum(spent[1:]) / _REPEATS

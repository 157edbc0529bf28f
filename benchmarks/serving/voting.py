"""The cost and the rate of votes, beside an empty route and a tutorial's way."""

import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.serving import crowd, servers, sites
from benchmarks.serving.crowd import Load
from benchmarks.serving.sites import Site

_ROUNDS = 5


def measure(
    scratch: Path, seconds: float, postgres_url: str | None, photos: Path | None
) -> Iterator[tuple[str, str]]:
    renditions = sites.real_renditions(photos) if photos else sites.drawn_renditions()
    phone_sized = [{"small": each["small"]} for each in renditions]

    def ours(name: str, items: int, mode: str = "classic", url: str = "") -> servers.Server:
        site = sites.build(
            Site(scratch / name, url), items, 0, mode, phone_sized if name == "small" else None
        )
        return running.enter_context(servers.facemash(site))

    def yardstick(items: int) -> servers.Server:
        return running.enter_context(servers.reference(scratch / f"{items}.db", items))

    with ExitStack() as running:
        empty, small = yardstick(0), ours("small", 1000)
        our_empty = running.enter_context(servers.empty_route_on_our_server())
        smart, large = ours("smart", 1000, "smart"), ours("large", 100_000)
        plain_small, plain_large = yardstick(1000), yardstick(100_000)
        limited_site = sites.build(Site(scratch / "limited"), 1000, 0)
        generous = dict.fromkeys(("RATELIMIT_VOTES", "RATELIMIT_ADDRESS_VOTES"), "999999/minute")
        limited = running.enter_context(
            servers.facemash(limited_site, RATELIMIT_ENABLED="true", **generous)
        )
        cases = {
            "empty": lambda: crowd.load(empty, seconds, crowd.idler),
            "our empty": lambda: crowd.load(our_empty, seconds, crowd.idler),
            "small": lambda: crowd.load(small, seconds),
            "ballot": lambda: crowd.load(small, seconds, crowd.visitor),
            "watched": lambda: crowd.load(small, seconds, viewers=200),
            "polled": lambda: crowd.load(small, seconds, viewers=200, watched=crowd.RANKING_JSON),
            "plain small": lambda: crowd.load(plain_small, seconds),
            "smart": lambda: crowd.load(smart, seconds),
            "limited": lambda: crowd.load(limited, seconds),
            "plain large": lambda: crowd.load(plain_large, seconds),
            "large": lambda: crowd.load(large, seconds),
        }
        if postgres_url:
            postgres = ours("postgres", 1000, url=postgres_url)
            cases["postgres"] = lambda: crowd.load(postgres, seconds)
        # In turns, so that a slow spell of the machine falls on all cases alike.
        rounds = [{name: run() for name, run in cases.items()} for _ in range(_ROUNDS)]
    found = {
        name: Load(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True)))
        for name in cases
    }

    bare, our_bare = found["empty"].cpu_each, found["our empty"].cpu_each
    yield "Server CPU for an empty route under granian", f"{bare * 1e6:.0f} µs"
    yield "Server CPU for an empty route under Facemash's server", f"{our_bare * 1e6:.0f} µs"
    for name, label in (
        ("ballot", "with its two pictures"),
        ("small", "classic"),
        ("smart", "smart"),
        ("limited", "rate limits on"),
    ):
        cpu = found[name].cpu_each
        ratios = f"{cpu / bare:.1f} times the first, {cpu / our_bare:.1f} times the second"
        yield f"Server CPU for a vote, {label}", f"{cpu * 1e6:.0f} µs, {ratios}"
    for name, label in (("small", "1,000"), ("large", "100,000")):
        rate, plain = found[name].per_second, found[f"plain {name}"].per_second
        yield (
            f"Votes a second, {label} items",
            f"{rate:,.0f} against {plain:,.0f}, {rate / plain:.1f} times",
        )
        yield f"p99 against the median, {label} items", spread(found[name])
    for name, label in (("watched", "the page"), ("polled", "the JSON ranking")):
        left = found[name].per_second / found["small"].per_second
        yield f"Throughput left with 200 viewers of {label}", f"{left:.0%}"
    if postgres_url:
        yield "Votes a second on PostgreSQL, 1,000 items", f"{found['postgres'].per_second:,.0f}"


def spread(load: Load) -> str:
    p99, median = load.p99 * 1000, load.median * 1000
    return f"{p99:.1f} against {median:.1f} ms, {p99 / median:.1f} times"

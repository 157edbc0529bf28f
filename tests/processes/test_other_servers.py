"""`app:app` under a server that is not ours."""

import random

from tests.support.http import Client
from tests.support.seeded import seed
from tests.support.sets import import_text

GRANIAN = ("-m", "granian", "--interface", "wsgi", "app:app")


def test_a_fit_does_not_overflow_a_servers_small_stacks(installation, make_app):
    """At this size OpenBLAS would invert the curvature on several threads."""
    rng = random.Random(0)
    pairs = (rng.sample(range(120), 2) for _ in range(600))
    with seed(installation, make_app, size=120).app_context():
        import_text("winner,loser\n" + "".join(f"p{a},p{b}\n" for a, b in pairs), "crowd")
    installation.environment["OPENBLAS_NUM_THREADS"] = "2"
    server = installation.serve(command=GRANIAN)
    maintainer = Client(server.url, installation.token)
    for _ in range(15):
        assert maintainer.vote("crowd", maintainer.ballot("crowd")).status == 201
        assert len(maintainer.api("GET", "/sets/crowd/export/ranking?format=json").json) == 120
    assert "Unexpected exit" not in server.output

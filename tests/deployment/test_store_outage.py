from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import pictures
from tests.support.http import Client
from tests.support.processes import wait_for

THREADS = 16


@pytest.fixture
def server(installation, s3, s3_link):
    installation.settings.update(STORAGE_URL=s3.url(), THREADS=THREADS)
    installation.add("cats", pictures.named(3))
    return installation.serve()


def test_a_lost_bucket_gives_503_and_the_site_recovers_by_itself(installation, server, s3_link):
    visitor, maintainer = Client(server.url), Client(server.url, installation.token)
    ballot = visitor.ballot("cats")
    image, new = ballot["left"]["image"], {"new.png": pictures.picture("new")}

    s3_link.cut()
    upload, health = maintainer.upload("cats", new), visitor.get("/healthz")
    for reply in (upload, health, visitor.get(image)):
        assert reply.status == 503
        assert b"picture store is unavailable" in reply.body
        assert b"127.0.0.1" not in reply.body
        assert reply.headers["Retry-After"]
        assert reply.headers["Cache-Control"] == "no-store"
    assert upload.json["error"]["code"] == health.json["error"]["code"] == "unavailable"
    assert visitor.vote("cats", ballot).status == 201

    s3_link.mend()
    assert visitor.get("/healthz").status == 200
    assert visitor.get(image).body.startswith(b"RIFF")
    assert [added["title"] for added in maintainer.upload("cats", new).json["added"]] == ["new"]
    assert "Traceback" not in server.output
    installation.call("check")


def test_a_picture_deleted_during_an_outage_leaves_the_site_sound(installation, server, s3_link):
    maintainer = Client(server.url, installation.token)
    doomed = maintainer.ballot("cats")["left"]

    s3_link.cut()
    assert maintainer.api("DELETE", f"/sets/cats/items/{doomed['id']}").status in (204, 503)

    s3_link.mend()
    assert maintainer.get(doomed["image"]).status == 404
    installation.call("check")


def test_a_silent_bucket_cannot_hold_every_thread(server, s3_link):
    visitor = Client(server.url)
    ballot = visitor.ballot("cats")
    image = ballot["left"]["image"]

    s3_link.stall()
    assert visitor.get(image).status == 503
    with ThreadPoolExecutor(2 * THREADS) as pool:
        crowd = [pool.submit(Client(server.url).get, image) for _ in range(2 * THREADS)]
        wait_for(lambda: sum(not viewer.done() for viewer in crowd) < THREADS / 2)
        assert visitor.vote("cats", ballot).status == 201
        assert len(s3_link.stalled) < THREADS
        s3_link.mend()
    assert {viewer.result().status for viewer in crowd} <= {200, 503}
    assert visitor.get("/healthz").status == 200

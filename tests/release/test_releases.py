"""What each release offered is still there, and what it stored opens whole."""

import hashlib
import json
import os
import tarfile
from pathlib import Path

import pytest
from itsdangerous import TimestampSigner

from tests.release.surface import facts_of

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/held.json"))
API = "/api/v1"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def held(release):
    """What the release's users were left holding, and what it told them."""
    return json.loads((release / "held.json").read_text())


def unpack(release, folder):
    with tarfile.open(release / "folders.tar.gz") as archive:
        archive.extractall(folder, filter="data")


def assert_includes(now, then, where):
    """Replies may gain fields."""
    if isinstance(then, dict):
        for name in then:
            assert_includes(now[name], then[name], f"{where}.{name}")
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_includes(*pair, where)
    else:
        assert now == (pytest.approx(then, abs=0.01) if isinstance(then, float) else then), where


def holding(app, cookies):
    client = app.test_client()
    for name, value in cookies.items():
        client.set_cookie(name, value)
    return client


def assert_whole(app, installation, held, monkeypatch):
    maintainer = app.test_client()
    maintainer.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {held['token']}"
    for path, reply in held["replies"].items():
        now = maintainer.get(API + path).json
        assert_includes(now, reply, path)
        if "/export/" in path:
            assert [*now[0]] == [*reply[0]], "a released table keeps its columns"
    assert installation.call("check").stdout == "OK: 4 sets, 19 pictures, 6 votes.\n"

    for slug, token in held["ballots"].items():
        voter = holding(app, held["cookies"][slug])
        reply = voter.post(f"{API}/sets/{slug}/votes", json={"token": token, "choice": "left"})
        assert (reply.status_code, reply.json["voter"]["votes"]) == (201, 3)
    again = {"token": held["spent_ballot"], "choice": "left"}
    reply = holding(app, held["cookies"]["poll"]).post(f"{API}/sets/models/votes", json=again)
    assert reply.json["error"]["code"] == "ballot_used"

    guest = app.test_client()
    assert guest.get(f"{API}/sets/contest/ballot").json["reason"] == "invitation"
    guest.get(held["invitation"])
    assert guest.get(f"{API}/sets/contest/ballot").json["ballot"]

    # The cull's preset gave visitors the full resolution, and no other did.
    for slug, status in (("keepers", 200), ("contest", 404)):
        picture = held["replies"][f"/sets/{slug}/items"]["items"][0]["id"]
        assert guest.get(f"/media/{picture}/detail.webp").status_code == status

    # A session lasts 30 days, so the cookie's age is left out of it.
    unsign = TimestampSigner.unsign
    monkeypatch.setattr(
        TimestampSigner,
        "unsign",
        lambda self, value, max_age=None, **options: unsign(self, value, None, **options),
    )
    assert "Blurred" in holding(app, held["session"]).get("/admin/sets/poll/reports").text


def test_every_route_field_command_and_setting_is_still_there(release, make_app):
    released = set((release / "surface.txt").read_text().splitlines())
    assert len(released) > 400
    assert sorted(released - facts_of(make_app())) == []


def test_its_data_folder_opens_whole(release, held, installation, make_app, monkeypatch):
    unpack(release, installation.folder)
    assert_whole(make_app(DATA_DIR=installation.data_dir), installation, held, monkeypatch)


def test_its_backup_restores_whole(
    release, held, installation, make_app, database_url, monkeypatch
):
    installation.settings["DATABASE_URL"] = database_url
    installation.call("restore", release / "backup.tar")
    app = make_app(DATA_DIR=installation.data_dir, DATABASE_URL=database_url)
    assert_whole(app, installation, held, monkeypatch)


def test_its_cull_delivers_the_frame_that_won(release, held, installation):
    unpack(release, installation.folder)
    shoot, best = (installation.folder / "shoot").resolve(), installation.folder / "best"
    # A cull is filed under a digest of where the shoot is, and the shoot was recorded elsewhere.
    [cull] = (installation.data_dir / "culls").iterdir()
    cull.rename(cull.with_name(hashlib.sha256(os.fsencode(shoot)).hexdigest()[:16]))
    installation.call("cull", shoot, "--to", best)
    [delivered] = best.rglob("*.jpg")
    assert delivered.read_bytes() == (shoot / held["best_frame"]).read_bytes()

import contextlib
import os
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest

from tests.support import pictures
from tests.support.crowd import Crowd, logged_votes
from tests.support.http import Client
from tests.support.processes import wait_for
from tests.support.seeded import ask, seed

# With half an hour to drain in, a server that waited for idle connections would fail the test.
PATIENT_SERVER = (
    "-c",
    "from facemash.cli import main, serving; serving._DRAIN_SECONDS = 1800; main()",
    "serve",
)


@pytest.fixture(params=["SIGTERM", "Ctrl+C"])
def ask_to_stop(request):
    if request.param == "SIGTERM":
        return lambda server: server.process.terminate()
    return lambda server: os.killpg(server.process.pid, signal.SIGINT)


def is_listening(server):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", server.port), 1):
        return True
    return False


def assert_ends_cleanly(server):
    assert server.process.wait(60) == 0
    assert "Traceback" not in server.output
    assert "ERROR" not in server.output
    assert not is_listening(server)


def test_a_stop_signal_lets_a_running_upload_finish(installation, make_app, ask_to_stop):
    app = seed(installation, make_app, size=2)
    installation.settings["WRITE_TIMEOUT"] = 120
    server = installation.serve()
    uploads = installation.data_dir / "uploads"
    files = {f"new{number}.png": pictures.picture(f"new{number}") for number in range(20)}
    with (
        ThreadPoolExecutor(1) as pool,
        contextlib.closing(sqlite3.connect(installation.data_dir / "facemash.db", 60)) as brake,
    ):
        brake.execute("BEGIN IMMEDIATE")
        reply = pool.submit(Client(server.url, installation.token).upload, "crowd", files)
        wait_for(lambda: len([*uploads.rglob("*.original")]) > 2)
        ask_to_stop(server)
        wait_for(lambda: not is_listening(server))
        assert not reply.done()
        brake.rollback()
        assert len(reply.result().json["added"]) == 20
    assert_ends_cleanly(server)
    assert ask(app, "SELECT count(*) FROM items") == 22


def test_a_stop_under_load_answers_every_vote_that_it_counts(installation, make_app, ask_to_stop):
    app = seed(installation, make_app)
    server = installation.serve()
    with Crowd("crowd", 8).voting(server.url) as crowd:
        crowd.wait_for_votes(50)
        ask_to_stop(server)
        assert_ends_cleanly(server)
    assert crowd.refusals == []
    assert logged_votes(app) == crowd.acknowledged


def test_idle_connections_do_not_delay_a_stop(installation, ask_to_stop):
    server = installation.serve(command=PATIENT_SERVER)
    with (
        # Browsers also open connections ahead of need, and send nothing on them.
        socket.create_connection(("127.0.0.1", server.port)),
        contextlib.closing(HTTPConnection("127.0.0.1", server.port)) as kept_alive,
    ):
        kept_alive.request("GET", "/healthz")
        assert kept_alive.getresponse().read()
        ask_to_stop(server)
        assert_ends_cleanly(server)


def test_workers_end_when_their_supervisor_is_killed(installation):
    server = installation.serve()
    server.process.kill()
    assert wait_for(lambda: not is_listening(server))

import contextlib
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support import pictures
from tests.support.crowd import Crowd, logged_votes
from tests.support.http import Client
from tests.support.processes import wait_for
from tests.support.seeded import ask, seed
from tests.support.slow import slow

# With half an hour to drain in, a worker that hung or waited for idle connections fails the test.
PATIENT_SERVER = (
    "-c",
    "from facemash.cli import main; from facemash.web.server import processes;"
    " processes._DRAIN_SECONDS = 1800; main()",
    "serve",
)


STOPS = {
    "SIGTERM": (os.kill, signal.SIGTERM),
    "Ctrl+C": (os.killpg, signal.SIGINT),
    "terminal closed": (os.killpg, signal.SIGHUP),
}


@pytest.fixture(params=["SIGTERM", slow("Ctrl+C"), slow("terminal closed")])
def ask_to_stop(request):
    send, number = STOPS[request.param]
    # A server inherits this, and under nohup would rightly outlive its terminal.
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield lambda server: send(server.process.pid, number)
    signal.signal(signal.SIGHUP, before)


def assert_ends_cleanly(server):
    assert server.process.wait(60) == 0
    assert "Traceback" not in server.output
    assert "ERROR" not in server.output
    assert not server.is_listening()


def test_stop_signals_let_a_running_upload_finish(installation, make_app, ask_to_stop):
    app = seed(installation, make_app, size=2)
    installation.settings["WRITE_TIMEOUT"] = 120
    server = installation.serve(command=PATIENT_SERVER)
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
        wait_for(lambda: not server.is_listening())
        for _impatient_press in range(4):
            time.sleep(0.2)
            ask_to_stop(server)
        assert not reply.done()
        brake.rollback()
        assert len(reply.result().json["added"]) == 20
    assert_ends_cleanly(server)
    assert ask(app, "SELECT count(*) FROM items") == 22


@pytest.mark.slow
def test_a_stop_under_load_answers_every_vote_that_it_counts(installation, make_app, ask_to_stop):
    app = seed(installation, make_app)
    server = installation.serve(command=PATIENT_SERVER)
    with Crowd("crowd", 8).voting(server.url) as crowd:
        crowd.wait_for_votes(50)
        ask_to_stop(server)
        assert_ends_cleanly(server)
    assert crowd.refusals == []
    assert logged_votes(app) == crowd.acknowledged


@pytest.mark.slow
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


@pytest.mark.skipif(sys.platform != "linux", reason="signals a thread by its Linux id")
@pytest.mark.slow
def test_a_stop_is_heard_whichever_thread_it_lands_on(installation):
    def signal_a_side_thread(process_id):
        threads = {int(task.name) for task in Path(f"/proc/{process_id}/task").iterdir()}
        os.kill(min(threads - {process_id}), signal.SIGTERM)

    server = installation.serve(command=PATIENT_SERVER)
    [worker] = [
        child
        for child in server.children()
        if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text()
    ]
    signal_a_side_thread(worker)
    wait_for(lambda: not Path(f"/proc/{worker}").exists())
    server.wait_until_ready()
    signal_a_side_thread(server.process.pid)
    assert server.process.wait(60) == 0


@pytest.mark.slow
def test_under_nohup_the_server_outlives_its_terminal(installation):
    ignoring = "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN); "
    server = installation.serve(command=("-c", ignoring + PATIENT_SERVER[1], "serve"))
    os.killpg(server.process.pid, signal.SIGHUP)
    with pytest.raises(subprocess.TimeoutExpired):
        server.process.wait(2)
    assert Client(server.url).get("/healthz").status == 200


def test_workers_end_when_their_supervisor_is_killed(installation):
    server = installation.serve()
    server.process.kill()
    assert wait_for(lambda: not server.is_listening())

"""Processes that start together, and those that cannot start."""

import contextlib
import socket
import subprocess
import sys

import pytest

from facemash.cli import COMMANDS, main
from facemash.db import schema
from tests.support import unavailable
from tests.support.later_release import later_migrations
from tests.support.processes import free_port, wait_for
from tests.support.seeded import ask, seed

# Imports first and then waits for the word, so that all reach the database in the same instant.
_RACER = """
import logging, sys
from pathlib import Path
from facemash.cli.terminal import opened_site
from facemash.db import schema
import facemash.services.site
schema.MIGRATIONS = Path(sys.argv[1])
logging.basicConfig(level=logging.INFO)
print("ready", flush=True)
sys.stdin.read()
with opened_site() as app:
    print(app.secret_key)
"""


def start_together(installation, migrations):
    """The processes' secret keys, and all that they logged."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", _RACER, migrations]
    with contextlib.ExitStack() as stack:
        racers = [
            stack.enter_context(
                subprocess.Popen(command, env=installation.env(), text=True, **pipes)
            )
            for _ in range(4)
        ]
        greetings = [racer.stdout.readline() for racer in racers]
        for racer in racers:
            racer.stdin.close()
        log = "".join(racer.stderr.read() for racer in racers)
        assert greetings == ["ready\n"] * 4, log
        assert [racer.wait() for racer in racers] == [0] * 4, log
        return {racer.stdout.read() for racer in racers}, log


def failure_of(installation, *arguments):
    done = installation.run(*arguments, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    [message] = done.stderr.splitlines()
    return message


def test_processes_that_start_together_make_one_schema_and_one_key(installation, database_url):
    installation.settings["DATABASE_URL"] = database_url
    keys, log = start_together(installation, schema.MIGRATIONS)
    assert len(keys) == 1
    assert log.count("Running upgrade") == len(schema.revisions())


def test_processes_that_start_together_upgrade_once(installation, make_app, database_url, tmp_path):
    app = seed(installation, make_app, database_url, size=2)
    _, log = start_together(installation, later_migrations(tmp_path))
    assert log.count("Running upgrade") == 1
    assert log.count("Copied the database") == (0 if database_url else 1)
    assert ask(app, "SELECT motto FROM sets") == "migrated"


@pytest.mark.parametrize("intact_bytes", [0, 3 * 4096], ids=["all", "some tables"])
def test_a_corrupt_database_file_ends_in_one_message(installation, make_app, intact_bytes):
    seed(installation, make_app, size=2)
    path = installation.data_dir / "facemash.db"
    content = path.read_bytes()
    path.write_bytes(content[:intact_bytes].ljust(len(content), b"?"))
    for command in (["check"], ["export", "crowd", "votes"], ["backup", path.parent / "b.tar"]):
        assert "database file is damaged" in failure_of(installation, *command)
    assert not [*path.parent.glob("b.tar*")]


def test_a_check_finds_damage_that_no_query_has_met_yet(installation, make_app):
    app = seed(installation, make_app, size=2)
    page = ask(app, "SELECT rootpage FROM sqlite_master WHERE name = 'reports'")
    with (installation.data_dir / "facemash.db").open("r+b") as file:
        file.seek((page - 1) * ask(app, "PRAGMA page_size"))
        file.write(b"?" * 100)
    assert "database file is damaged" in failure_of(installation, "check")


def test_unreachable_postgresql_ends_in_one_message_without_the_password(installation):
    try:
        import psycopg  # noqa: F401
    except ImportError:
        unavailable("needs the postgres extra")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        installation.settings["DATABASE_URL"] = f"postgresql://me:hunter2@127.0.0.1:{port}/site"
        message = failure_of(installation, "check")
    assert "database is unavailable" in message
    assert "hunter2" not in message


def test_a_port_in_use_ends_in_one_message(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        message = failure_of(installation, "serve", "--port", taken.getsockname()[1])
    assert "Cannot listen on 127.0.0.1" in message


@pytest.mark.parametrize("setting", ["LOG_LEVEL", "RATELIMIT_VOTES", "THREADS"])
def test_a_wrong_setting_ends_the_server_in_one_message(installation, setting):
    installation.settings[setting] = "nonsense"
    assert f"FACEMASH_{setting}" in failure_of(installation, "serve", "--port", free_port())


@pytest.mark.parametrize("arguments", [["--help"], ["elo", "1600", "1400"]])
def test_quick_commands_import_no_large_library(installation, arguments):
    installation.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    lines = installation.run(*arguments).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert not imported & {"flask", "sqlalchemy", "numpy", "PIL"}


def test_every_command_in_the_help_can_be_loaded():
    assert [main.get_command(None, name).name for name in COMMANDS] == [*COMMANDS]


def test_of_two_servers_that_start_together_one_gets_the_port(installation):
    installation.call("check")
    port = free_port()
    servers = [installation.start(port=port) for _ in range(2)]
    [loser] = wait_for(lambda: [each for each in servers if each.process.poll() is not None], 90)
    assert (loser.process.returncode, "Cannot listen" in loser.output) == (1, True)
    servers.remove(loser)
    servers[0].wait_until_ready()


def test_the_host_may_be_a_name(installation):
    assert "Facemash is at http://localhost:" in installation.serve("--host", "localhost").output


@pytest.mark.slow
def test_no_other_server_can_share_the_port(installation):
    server = installation.serve("--workers", 2)
    with pytest.raises(OSError, match="in use"):
        socket.create_server(("127.0.0.1", server.port), reuse_port=True)

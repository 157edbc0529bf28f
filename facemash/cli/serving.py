"""Runs the site under granian."""

import functools
import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import click
from flask import Flask

from facemash.cli.terminal import opened_site, tell
from facemash.db import db
from facemash.errors import Invalid
from facemash.services import accounts, demo
from facemash.services.upkeep import Upkeep
from facemash.settings import load_settings
from facemash.web import create_app, links, logs
from facemash.web.logs import log_to_stderr
from facemash.web.throttle import Throttle

# Granian's default lets the 1,025th open connection stall.
_CONNECTIONS = 16_384
_DRAIN_SECONDS = 30


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 admits other devices."
)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1), help="Processes.")
@click.option("--demo", "with_demo", is_flag=True, help="Make the demo set, the first time.")
def serve(host: str, port: int, workers: int, with_demo: bool) -> None:
    """Serve the site."""
    require_free(host, port)
    # Before the site is opened, so that an upgrade of the database is logged.
    _apply_server_settings({})
    with opened_site() as app:
        if with_demo and demo.is_due():
            tell("Drawing the demo set...")
            demo.make()
        address = f"http://{_reachable(host)}:{port}"
        lines = [f"Facemash is at {address}"]
        if host == "0.0.0.0":
            lines += [f"On your network: http://{ip}:{port}" for ip in links.network_addresses()]
        lines += setup_notice(app, address)
    run_server(app, {}, host, port, workers, lambda: click.echo("\n".join(lines)))


def setup_notice(app: Flask, address: str) -> list[str]:
    if (key := accounts.setup_key()) is None:
        return []
    root = app.config["PUBLIC_URL"].rstrip("/") or address
    return ["Create the first maintainer with this one-time link:", f"  {root}/admin/setup/{key}"]


def prepare_for_other_server(app: Flask) -> None:
    """For `flask run` or another WSGI server, which imports the app and never calls `serve`."""
    log_to_stderr()
    command = click.get_current_context(silent=True)
    options = command.params if command else {}
    address = f"http://{_reachable(options.get('host', '127.0.0.1'))}:{options.get('port', 5000)}"
    with app.app_context():
        for line in setup_notice(app, address):
            tell(line)
        # A forked worker must not inherit this connection.
        db.session.close()
        db.engine.dispose()


def require_free(host: str, port: int) -> None:
    """Granian would share a port with an earlier server, and each would get half the requests."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise Invalid(f"Cannot listen on {host}, port {port}: {reason}. Try --port.") from None


def run_server(
    app: Flask,
    overrides: Mapping[str, Any],
    host: str,
    port: int,
    workers: int,
    when_ready: Callable[[], None],
) -> None:
    """Serves until a stop signal, then lets open requests finish."""
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    _apply_server_settings(overrides)
    # Fits run here, in the supervising process, where they never hold a worker's interpreter.
    # A process with threads must not fork, so workers start afresh.
    multiprocessing.set_start_method("spawn", force=True)
    _keep_main_thread_alert()
    Upkeep(app).start()
    threading.Thread(target=_await_server, args=(host, port, when_ready), daemon=True).start()
    server = Granian(
        "facemash",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        blocking_threads=app.config["THREADS"],
        backlog=_CONNECTIONS,
        backpressure=_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=_DRAIN_SECONDS,
        log_level=LogLevels.error,
    )
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        # Granian takes a closed terminal as a request for fresh workers, and would live on unseen.
        server.signal_handler_reload = server.signal_handler_interrupt  # type: ignore[method-assign]
    server.serve(target_loader=functools.partial(_load_in_worker, overrides), wrap_loader=False)


def _apply_server_settings(overrides: Mapping[str, Any]) -> None:
    """A wrong one is reported here, once, and not by each worker as it crashes."""
    app = Flask("facemash")
    app.config.update(load_settings(overrides))
    logs.init_app(app)
    log_to_stderr()
    Throttle(app.config)


def _load_in_worker(overrides: Mapping[str, Any]) -> Flask:
    log_to_stderr()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform != "win32":
        # Away from the terminal's signals, a worker hears one stop: the supervisor's.
        # Granian's handler deadlocks on its third call, which repeated Ctrl+C would bring.
        os.setsid()
    _keep_main_thread_alert()
    app = create_app(overrides)
    # Otherwise each full collection walks all the libraries' objects, while the votes wait.
    gc.freeze()
    return app


def _keep_main_thread_alert() -> None:
    """Any thread may catch a stop signal, but Python handles it only when the main one wakes."""
    if sys.platform == "win32":
        return
    main_thread = threading.get_ident()

    def nudge() -> None:
        while True:
            time.sleep(0.5)
            signal.pthread_kill(main_thread, signal.SIGURG)

    signal.signal(signal.SIGURG, lambda *_: None)
    threading.Thread(target=nudge, daemon=True).start()


def _end_with_parent() -> None:
    """A worker left behind by a killed server would keep the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _await_server(host: str, port: int, when_ready: Callable[[], None]) -> None:
    while True:
        try:
            socket.create_connection((_reachable(host).strip("[]"), port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            return when_ready()


def _reachable(host: str) -> str:
    """`host` as this machine's browser would type it."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]" if ":" in host else host

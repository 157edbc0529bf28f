"""The supervising process and its workers: how they get the port, and how they stop."""

import functools
import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from typing import Any

from flask import Flask
from granian import _granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server import MPServer

from facemash.errors import Invalid
from facemash.services.background import use_one_thread_for_algebra
from facemash.services.maintenance.upkeep import Upkeep
from facemash.web import create_app
from facemash.web.logs import log_to_stderr
from facemash.web.server.gateway import Gateway

# Granian's default lets the 1,025th open connection stall.
_CONNECTIONS = 16_384
_DRAIN_SECONDS = 30


def listen(host: str, port: int) -> socket.socket:
    """Granian's own socket would share its port with another server's, and split the requests."""
    try:
        return socket.create_server(
            (host, port),
            family=socket.AF_INET6 if ":" in host else socket.AF_INET,
            backlog=_CONNECTIONS,
            dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise Invalid(f"Cannot listen on {host}, port {port}: {reason}. Try --port.") from None


def supervise(
    app: Flask,
    overrides: Mapping[str, Any],
    listener: socket.socket,
    workers: int,
    when_ready: Callable[[], None],
) -> None:
    """Serves until a stop signal, then lets the requests that have arrived finish."""
    # A process with threads must not fork, so workers are spawned.
    multiprocessing.set_start_method("spawn", force=True)
    server = _Supervisor(listener, workers, app.config["STALL_SECONDS"])
    server.on_startup(when_ready)
    # Fits run here, where they never hold a worker's interpreter.
    use_one_thread_for_algebra()
    Upkeep(app).start()
    load = functools.partial(_load_worker, overrides, listener.getsockname()[:2], server.stop_line)
    server.serve(target_loader=load, wrap_loader=False)


class _WakefulEvent(threading.Event):
    """Python handles a signal only when its main thread wakes.

    A wait is not woken on Windows, nor anywhere by a signal that lands on another thread.
    """

    def wait(self, timeout: float | None = None) -> bool:
        while not super().wait(0.2):
            pass
        return True


class _Supervisor(MPServer):
    def __init__(self, listener: socket.socket, workers: int, stall_seconds: int) -> None:
        super().__init__(
            "facemash",
            interface=Interfaces.ASGINL,
            http=HTTPModes.http1,
            http1_settings=HTTP1Settings(header_read_timeout=stall_seconds * 1000),
            websockets=False,
            workers=workers,
            backlog=_CONNECTIONS,
            backpressure=_CONNECTIONS,
            respawn_failed_workers=True,
            workers_kill_timeout=_DRAIN_SECONDS,
            log_level=LogLevels.error,
        )
        listener.setblocking(False)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if sys.platform == "linux":
            # Drops a peer that has stopped taking its reply.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, stall_seconds * 1000)
        self._listener = listener
        self.main_loop_interrupt = _WakefulEvent()
        # Granian tells the app nothing of a stop until the last connection has closed.
        self.stop_line, self._stop_line_end = multiprocessing.Pipe(duplex=False)
        self._outlives_terminal = (
            sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        )

    def _init_shared_socket(self) -> None:
        # After the descriptor, a holder's arguments depend on the platform.
        rest = {"win32": (), "darwin": (False,)}.get(sys.platform, (False, _CONNECTIONS))
        holder: Any = _granian.SocketHolder
        self._shd = holder(self._listener.fileno(), *rest)
        self._sso = self._listener

    def signal_handler_reload(self, *args: object) -> None:
        """Granian takes a closed terminal as a call for fresh workers, and would live on unseen."""
        if not self._outlives_terminal:
            self.signal_handler_interrupt()

    def shutdown(self, exit_code: int = 0) -> None:
        self._stop_line_end.close()
        super().shutdown(exit_code)


def _load_worker(
    overrides: Mapping[str, Any], address: tuple[str, int], stop_line: Connection
) -> Gateway:
    log_to_stderr()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform != "win32":
        # Away from the terminal's signals, a worker hears one stop: the supervisor's.
        # Granian's handler deadlocks on its third call, which repeated Ctrl+C would bring.
        os.setsid()
    gateway = Gateway(create_app(overrides), address)
    threading.Thread(target=_end_when_answered, args=(gateway, stop_line), daemon=True).start()
    # Otherwise each full collection walks all the libraries' objects, while the votes wait.
    gc.freeze()
    return gateway


def _end_with_parent() -> None:
    """A worker left behind by a killed server would keep the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _end_when_answered(gateway: Gateway, stop_line: Connection) -> None:
    """Granian alone would also wait for half-sent headers and unread replies."""
    multiprocessing.connection.wait([stop_line])
    gateway.wind_down()
    os._exit(0)

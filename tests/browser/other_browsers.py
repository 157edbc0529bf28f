"""WebKit through WebDriver and Firefox through Marionette, which carry the same commands."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from tests.support import unavailable
from tests.support.http import Client
from tests.support.processes import free_port, wait_for

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
# Marionette's name for each command, and its address in WebDriver.
_COMMANDS = {
    "Navigate": "/url",
    "Back": "/back",
    "ExecuteScript": "/execute/sync",
    "FindElement": "/element",
    "PerformActions": "/actions",
}


class Browser:
    def __init__(self, send):
        self._send = send

    def open(self, url):
        self._send("Navigate", {"url": url})

    def back(self):
        self._send("Back", {})

    def evaluate(self, expression):
        return self._send("ExecuteScript", {"script": f"return {expression}", "args": []})

    def text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.textContent") or ""

    def click(self, selector):
        found = self._send("FindElement", {"using": "css selector", "value": selector})
        move = {"type": "pointerMove", "origin": {_ELEMENT: found[_ELEMENT]}, "x": 0, "y": 0}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [move, *press])

    def press(self, key):
        self._act("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        glance = {"type": "pause", "duration": 600}
        source = {"type": device, "id": device, "actions": [glance, *actions]}
        self._send("PerformActions", {"actions": [source]})


@contextlib.contextmanager
def webkit(folder):
    port = free_port()
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x900x24"]
    with _running(screen, folder, "xvfb") as xvfb_output:
        number = wait_for(lambda: [line for line in xvfb_output() if line.isdecimal()])[0]
        driver = ["WebKitWebDriver", f"--port={port}"]
        with _running(driver, folder, "webkit2gtk-driver", DISPLAY=f":{number}"):
            client = Client(f"http://127.0.0.1:{port}")

            def post(path, body):
                reply = client.send("POST", path, body)
                assert reply.status == 200, reply.body
                return reply.json["value"]

            wait_for(lambda: _listens(port))
            session = post("/session", {"capabilities": {}})["sessionId"]
            yield Browser(lambda name, body: post(f"/session/{session}{_COMMANDS[name]}", body))


@contextlib.contextmanager
def firefox(folder):
    # With no name look-ups, Firefox cannot call on its maker's services.
    preferences = {"marionette.port": 0, "network.dns.disabled": True}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder]
    announced = folder / "MarionetteActivePort"
    with _running(command, folder, "firefox-esr"):
        port = int(wait_for(lambda: announced.exists() and announced.read_text(), 120))
        with (
            socket.create_connection(("127.0.0.1", port), 120) as connection,
            connection.makefile("rb") as replies,
        ):

            def receive():
                length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
                return json.loads(replies.read(int(length)))

            def send(name, body):
                message = json.dumps([0, 1, f"WebDriver:{name}", body]).encode()
                connection.sendall(b"%d:%s" % (len(message), message))
                _, _, error, result = receive()
                assert error is None, error
                return (result or {}).get("value")

            receive()
            send("NewSession", {})
            yield Browser(send)


@contextlib.contextmanager
def _running(command, home, package, **environment):
    """Yields a function that reads the lines of its output."""
    if not shutil.which(command[0]):
        unavailable(f"needs {command[0]}: apt install {package}")
    log = Path(home, f"{package}.log")
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            env={**os.environ, "HOME": str(home), **environment},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield lambda: log.read_text().splitlines()
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(60)


def _listens(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True

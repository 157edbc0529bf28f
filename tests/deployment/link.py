"""A TCP link to a server on loopback, which a test can cut, stall and mend."""

import contextlib
import select
import socket
import socketserver
import threading


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        link = self.server
        with contextlib.suppress(OSError), socket.create_connection(link.target) as far:
            other_end = {self.request: far, far: self.request}
            while True:
                readable, _, _ = select.select(list(other_end), [], [], 0.1)
                if readable and link.state == "stalled":
                    link.stalled.append(self.request)
                    link.moving.wait()
                if link.state == "cut":
                    return
                for end in readable:
                    if not (data := end.recv(2**16)):
                        return
                    other_end[end].sendall(data)


class Link(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = ("127.0.0.1", target_port)
        self.port = self.server_address[1]
        self.stalled = []
        self.moving = threading.Event()
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def cut(self):
        """Every connection is dropped."""
        self.state = "cut"
        self.moving.set()

    def stall(self):
        """Connections stay open, and nothing passes. `stalled` lists those that wait."""
        self.moving.clear()
        self.state = "stalled"

    def mend(self):
        self.state = "open"
        self.moving.set()

    def __exit__(self, *exception):
        self.cut()
        self.shutdown()
        self.server_close()

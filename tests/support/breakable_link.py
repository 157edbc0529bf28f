"""A TCP relay on loopback that a test can cut and mend."""

import contextlib
import socket
import socketserver
import threading


class BreakableLink(socketserver.ThreadingTCPServer):
    """While cut, it drops every connection. It keeps its port, which another test might take."""

    def __init__(self, host, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port = self.server_address[1]
        self._target = host, port
        self._guard = threading.Lock()
        self._sockets = []
        self._is_cut = False
        threading.Thread(target=self.serve_forever, args=(0.05,)).start()

    def __exit__(self, *exception):
        self.cut()
        self.shutdown()
        self.server_close()

    def cut(self):
        with self._guard:
            self._is_cut = True
            _hang_up(*self._sockets)
            self._sockets.clear()

    def mend(self):
        self._is_cut = False

    def finish_request(self, near, address):
        with socket.create_connection(self._target) as far:
            with self._guard:
                if self._is_cut:
                    return
                self._sockets += [near, far]
            back = threading.Thread(target=_carry, args=(far, near))
            back.start()
            _carry(near, far)
            back.join()


def _carry(source, sink):
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(source, sink)


def _hang_up(*sockets):
    for end in sockets:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)

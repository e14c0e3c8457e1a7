"""A parent proxy on loopback that leads every CONNECT to one test server, which so can have any name."""

import select
import socket
from contextlib import suppress

from tests.origin import Handler, Origin, Seen


class Relay(Handler):
    def do_CONNECT(self):
        self.server.seen.append(Seen(self.command, self.path, self.headers, b""))
        self.close_connection = True
        with socket.create_connection(self.server.target) as onward, suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: onward, onward: self.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class Parent(Origin):
    """It answers plain requests itself, from `routes`."""

    def __init__(self, target):
        super().__init__()
        self.RequestHandlerClass, self.target = Relay, target.server_address

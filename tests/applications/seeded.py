"""What the applications' scripts share. They run in other environments, so this uses the standard library."""

import os
import random
import sys
import threading
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

WORDS = [
    "amber",
    "birch",
    "cedar",
    "delta",
    "ember",
    "fjord",
    "grove",
    "heath",
    "inlet",
    "jetty",
    "knoll",
    "ledge",
    "marsh",
    "north",
    "oasis",
    "pine",
]
CATEGORIES = ["books", "garden", "music", "tools", "toys"]


def items():
    chance = random.Random(8)
    for number in range(1, 501):
        yield {
            "id": number,
            "name": f"{' '.join(chance.sample(WORDS, 3)).capitalize()} item{number:04}x",
            "category": chance.choice(CATEGORIES),
            "condition": chance.choice(["new", "used", "broken"]),
            "price": chance.randrange(5, 900),
            "in_stock": chance.random() < 0.7,
        }


def main(seed, application):
    """`seed FOLDER`, or `serve FOLDER LOG VARIANT`, which prints its port and ends with its input."""
    if sys.argv[1] == "seed":
        Path(sys.argv[2]).mkdir()
        return seed(Path(sys.argv[2]))

    class Handler(WSGIRequestHandler):
        def parse_request(self):
            parsed = super().parse_request()
            with Path(sys.argv[3]).open("a") as log:
                print(self.command, self.path, file=log)
            return parsed

        def log_message(self, *_):
            pass

    app = application(Path(sys.argv[2]), sys.argv[4])
    server = make_server("127.0.0.1", 0, app, ThreadingServer, Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
    return os._exit(0)


class ThreadingServer(ThreadingMixIn, WSGIServer):
    daemon_threads = True

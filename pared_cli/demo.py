"""The demo site, once for each level, for a browser that has no proxy set.

Each level has a port. A request that comes to it from the browser is sent through the proxy to that same
port, and one that comes from the proxy is answered from the site's files.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import httpx

from extractors.levels import Level
from pared.portal.caller import HOST
from pared.portal.web import templates

SITE = Path(__file__).with_name("demo_site")
_ABOUT = "/levels/about?"
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "connection")


class LevelServer(ThreadingHTTPServer):
    """Serves the demo site at one level."""

    def __init__(self, level: Level, proxy: str, client: httpx.Client, peers: list["LevelServer"]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.level, self.proxy, self.client, self.peers = level, proxy, client, peers
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sizes: dict[str, int] = {}
        """The size of each body that the proxy sent for the latest page, by path."""

    def handle_error(self, *_: object) -> None:
        """Browsers hang up on what they no longer need."""


class _Handler(SimpleHTTPRequestHandler):
    server: LevelServer

    def __init__(self, *details: Any) -> None:
        super().__init__(*details, directory=SITE)

    def do_GET(self) -> None:
        servers = self.server.peers
        if "via" in self.headers:
            super().do_GET()
        elif self.path == "/levels":
            page = templates.get_template("demo.html").render(servers=servers, portal=self.server.proxy)
            self._send(200, {"content-type": "text/html"}, page.encode())
        elif self.path.startswith(_ABOUT):
            self._about()
        elif self.path == "/levels/sizes":
            sizes = [sum(server.sizes.copy().values()) for server in servers]
            self._send(200, {"content-type": "application/json"}, json.dumps(sizes).encode())
        else:
            self._relay()

    def _about(self) -> None:
        """Stands in for the portal's page about a site, which would change every frame."""
        url = parse_qs(urlsplit(self.path).query).get("url", [""])[0]
        page = templates.get_template("demo_about.html").render(
            server=self.server, path="/" + urlsplit(url).path.lstrip("/\\")
        )
        self._send(200, {"content-type": "text/html"}, page.encode())

    def _relay(self) -> None:
        server, headers = self.server, httpx.Headers(self.headers.items())
        headers["sec-pared-prefs"] = (
            f"reset, level={server.level}, once"  # Nothing saved on the portal counts.
        )
        is_embedded = headers.get("referer", "").startswith(server.url) and self.path.endswith("tides.html")
        if "text/html" in headers.get("accept", "") and not is_embedded:
            headers["sec-fetch-dest"] = "document"
            server.sizes = {}
        got = server.client.get(server.url + self.path, headers=headers)
        server.sizes[self.path] = got.num_bytes_downloaded
        kept = {name: value for name, value in got.headers.items() if name not in _FRAMING_HEADERS}
        # This browser cannot resolve the portal's name.
        body = got.content.replace(f"http://{HOST}/site?".encode(), _ABOUT.encode())
        body = body.replace(f"http://{HOST}/".encode(), server.proxy.encode())
        self._send(got.status_code, kept, body)

    def _send(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.send_response_only(status)
        headers = headers | {"content-length": str(len(body)), "cache-control": "no-store"}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Requests are not logged, so that the greeting stays in view."""


@contextmanager
def open_level_servers(levels: tuple[Level, ...], proxy: str) -> Iterator[list[LevelServer]]:
    servers: list[LevelServer] = []
    with ExitStack() as stack:
        client = stack.enter_context(httpx.Client(proxy=proxy, trust_env=False, timeout=60))
        for level in levels:
            server = stack.enter_context(LevelServer(level, proxy, client, servers))
            threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
            stack.callback(server.shutdown)
            servers.append(server)
        yield servers

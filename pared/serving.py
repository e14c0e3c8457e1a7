"""A proxy process from start to stop."""

import asyncio
import logging
import resource
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from OpenSSL import SSL

from pared.config import Config
from pared.faults import StopError
from pared.listening import greeting, listen
from pared.wiring import open_services
from portal.door import Door
from portal.services import Services
from proxy_addons.chain import addons
from proxy_addons.server import Server

MOST_FILES = 65_536


def run(config: Config) -> None:
    async def serve() -> None:
        async with proxy(config, listener):
            print(greeting(config, listener), file=sys.stderr, flush=True)
            await until_stopped()

    listener = listen(config)
    prepare_process(config)
    asyncio.run(serve())


def prepare_process(config: Config) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("pared").setLevel(logging.DEBUG if config.verbose else logging.WARNING)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, MOST_FILES)), hard))


@asynccontextmanager
async def proxy(config: Config, listener: socket.socket) -> AsyncIterator[Services]:
    """Serves for the length of the block. Leaving it finishes the open requests."""
    async with open_services(config) as services:
        try:
            chain = addons(
                services, lan=config.lan, require_login=config.require_login, tls_cert=config.tls_cert
            )
        except SSL.Error:
            raise StopError(
                f"tls-cert: {config.tls_cert} must hold a certificate and its key, as PEM"
            ) from None
        server = Server(chain, services.route, services.governor, Door(services).open)
        await server.start([listener])
        try:
            yield services
        finally:
            await server.stop()


async def until_stopped() -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await stop.wait()

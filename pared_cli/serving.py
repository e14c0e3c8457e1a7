"""A proxy process from start to stop."""

import asyncio
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress

from sqlalchemy.exc import SQLAlchemyError
from starlette.types import ASGIApp

from pared.commands.data_dir import open_database
from pared.commands.process import prepare_process
from pared.config import Config
from pared.errors import CommandError
from pared.link import credentials
from pared.net.server_certificate import CertificateError
from pared.portal.components import Components
from pared.portal.transport import PortalTransport
from pared.services.jobs.environment import JobEnvironment
from pared.services.jobs.service import Jobs
from pared.services.later.download_queue import DownloadQueue
from pared.services.later.runner import Runner
from pared.services.registry import FEATURES
from pared.storage import documents
from pared_cli.commands.status import ADDRESS_FILE
from pared_cli.listening import greeting, listen, portal_url
from pared_cli.pubsub import ProcessGroup
from pared_cli.routing import transparent
from pared_cli.supervisor import STOPS, supervise
from pared_cli.wireguard import serving_devices
from pared_cli.wiring import open_components
from proxy_addons.chain import addons
from proxy_addons.engine.server import Server

ECHO_SECONDS = 0.3


def run(config: Config) -> None:
    async def serve(group: ProcessGroup, ready: Callable[[], None], lifeline: int | None) -> None:
        async with proxy(config, listener, group):
            await until_stopped(ready, lifeline)

    def greet() -> None:
        lines = [greeting(config, listener), _about_the_link(config), _about_the_dashboard(config, listener)]
        print("\n".join(filter(None, lines)), file=sys.stderr, flush=True)

    listener = listen(config)
    prepare_process(config)
    if config.workers == 1:
        asyncio.run(serve(ProcessGroup(), greet, None))
    else:
        supervise(config.workers, listener, lambda *details: asyncio.run(serve(*details)), greet)


def _about_the_link(config: Config) -> str:
    """By now the invitation in force has been remembered."""
    with suppress(CommandError, SQLAlchemyError), closing(open_database(config)) as database:
        if invitation := database.call(credentials.remembered):
            return (
                f"This is the near end {invitation.name!r} of the far end at {invitation.address}, "
                "whose operator can also read what pared reads. --link off leaves the pair."
            )
    return ""


def _about_the_dashboard(config: Config, listener: socket.socket) -> str:
    """The token is printed only when it is made, to keep it out of later logs."""
    with suppress(OSError):
        (config.data_dir / ADDRESS_FILE).write_text(portal_url(listener))
    with suppress(CommandError, SQLAlchemyError), closing(open_database(config)) as database:
        if database.call(documents.read, "secret", "admin") is None:
            token = database.call(documents.secret, "admin")
            return f"The operator's dashboard is at {portal_url(listener)}admin?token={token}"
    return "`pared status --link` prints the link to the operator's dashboard."


@asynccontextmanager
async def proxy(
    config: Config, listener: socket.socket, group: ProcessGroup | None = None
) -> AsyncIterator[Components]:
    """Serves for the length of the block. Leaving it finishes the open requests."""
    async with open_components(config, group or ProcessGroup()) as components:
        queue = DownloadQueue(components, one_machine=config.redis_url is None)
        later = Runner(components, queue, is_first=not (group and group.index))
        try:
            chain = addons(
                components,
                queue,
                lan=config.lan,
                require_login=config.require_login,
                tls_cert=config.tls_files,
            )
        except CertificateError as error:
            raise CommandError(f"tls-cert: {error}") from None
        jobs = Jobs(components.database, JobEnvironment.of(config, components.route), components.governor)
        portal = PortalTransport(lambda: _portal_app(components, jobs, queue))
        server = Server(chain, components.route, components.governor, portal.open, components.far_end)
        await server.start(listener, config.trusted_proxy)
        # Redirected connections need the firewall's table until they are finished.
        async with (
            transparent(config, components, server),
            serving_devices(config.wireguard, components, server, owns_interface=not (group and group.index)),
        ):
            try:
                async with (
                    components.tasks.running("jobs", jobs.run),
                    components.tasks.running("later", later.run),
                    components.tasks.running("idle-connections", server.sweep),
                ):
                    yield components
            finally:
                await _finish(server)


def _portal_app(components: Components, jobs: Jobs, queue: DownloadQueue) -> ASGIApp:
    """FastAPI and the features' routes are slow to import, so this waits for the portal's first request."""
    from pared.portal.app import make_app

    routers = [feature.load(module).router for feature in FEATURES for module in feature.routes]
    app = make_app(components, routers, [feature.templates for feature in FEATURES])
    app.state.jobs, app.state.download_queue = jobs, queue
    return app


async def _finish(server: Server) -> None:
    """A second signal cuts this short, unless it comes so soon that it is the first one, passed on."""
    stopping, loop = asyncio.create_task(server.stop()), asyncio.get_running_loop()
    await asyncio.wait([stopping], timeout=ECHO_SECONDS)
    if threading.current_thread() is threading.main_thread():  # No other thread receives signals.
        for number in STOPS:
            loop.add_signal_handler(number, stopping.cancel)
    await asyncio.wait([stopping])


async def until_stopped(ready: Callable[[], None], lifeline: int | None = None) -> None:
    """Calls `ready`, and waits for a signal or for the end of the file `lifeline`."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in STOPS:
        loop.add_signal_handler(number, stop.set)
    if lifeline is not None:
        loop.add_reader(lifeline, stop.set)
    ready()
    await stop.wait()
    if lifeline is not None:
        loop.remove_reader(lifeline)

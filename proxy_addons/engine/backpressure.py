"""Bounds on what mitmproxy queues between a fast sender and a slow receiver."""

import h2.events
from mitmproxy.connection import Connection
from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.layers import http as core
from mitmproxy.proxy.layers.http import _http1, _http2

from proxy_addons.engine.client import ClientConnection

LIMIT = 1_000_000
UNJUDGED = 100_000
WINDOW = 2_000_000
LONGEST_HEAD = 300_000
POLL = 0.01


def is_congested(client: ClientConnection, source: Connection) -> bool:
    """Whether reading more from `source` would only lengthen a queue."""
    if not client.http_layers:
        return False
    http = client.http_layers[-1]
    if source is not client:
        if any(recording.is_behind for recording in client.recordings):
            return True
        speaker = _speaker(client, source)
        return isinstance(speaker, core.Http1Client) and _is_stalled(client, speaker.stream_id)
    waiting = (event for stream in http.streams.values() for event in stream._paused_event_queue)
    unsent = sum(len(event.data) for event in waiting if isinstance(event, core.RequestData))
    for speaker in (_speaker(client, each) for each in http.connections):
        if isinstance(speaker, core.Http2Client):
            unsent += sum(
                len(chunk.data) for queue in speaker.h2_conn.stream_buffers.values() for chunk in queue
            )
    return unsent > LIMIT


def has_endless_head(client: ClientConnection, source: Connection) -> bool:
    speaker = _speaker(client, source)
    return isinstance(speaker, _http1.Http1Connection) and len(speaker.buf) > LONGEST_HEAD


def queued_for_client(client: ClientConnection, stream_id: int | None) -> int:
    """What HTTP/2's flow control holds back, of one stream or of all."""
    if stream_id is not None:
        return _owed_to_client(client, stream_id)
    speaker = _speaker(client, client)
    streams = speaker.h2_conn.stream_buffers if isinstance(speaker, core.Http2Server) else ()
    return sum(_owed_to_client(client, each) for each in streams)


def _speaker(client: ClientConnection, connection: Connection) -> layer.Layer | None:
    """The HTTP/1 or HTTP/2 layer that reads a connection, under any TLS and parent proxy."""
    top = client.http_layers[-1].connections.get(connection) if client.http_layers else None
    return top.context.layers[-1] if top else None


def _is_stalled(client: ClientConnection, stream_id: int | None) -> bool:
    """Whether much of a response waits for its client, or for an addon that still judges its head."""
    stream = client.http_layers[-1].streams.get(stream_id or 0) if client.http_layers else None
    paused = stream._paused_event_queue if stream else ()
    waiting = sum(len(event.data) for event in paused if isinstance(event, core.ResponseData))
    return waiting > UNJUDGED or _owed_to_client(client, stream_id) > LIMIT


def _owed_to_client(client: ClientConnection, stream_id: int | None) -> int:
    speaker = _speaker(client, client)
    if not isinstance(speaker, core.Http2Server) or stream_id is None:
        return 0
    return sum(len(chunk.data) for chunk in speaker.h2_conn.stream_buffers.get(stream_id, ()))


class _WindowedClient(_http2.Http2Client):
    """Gives an origin no more window for a stream whose client has stopped reading. Other streams go on."""

    def __init__(self, context: layer.Context) -> None:
        super().__init__(context)
        self.h2_conn.local_settings.initial_window_size = WINDOW
        self.h2_conn.local_settings.acknowledge()
        self._withheld: dict[int, int] = {}
        self._timer: commands.RequestWakeup | None = None

    def handle_h2_event(self, event: h2.events.Event) -> layer.CommandGenerator[bool]:
        if isinstance(event, h2.events.DataReceived) and self._is_stalled(event.stream_id):
            self._withheld[event.stream_id] = (
                self._withheld.get(event.stream_id, 0) + event.flow_controlled_length
            )
            event.flow_controlled_length = 0
            yield from self._wake_later()
        stop: bool = yield from super().handle_h2_event(event)
        return stop

    def _handle_event(self, event: events.Event) -> layer.CommandGenerator[None]:
        if not (isinstance(event, events.Wakeup) and event.command is self._timer):
            yield from super()._handle_event(event)
            return
        self._timer = None
        for stream_id in [each for each in self._withheld if not self._is_stalled(each)]:
            self.h2_conn.acknowledge_received_data(self._withheld.pop(stream_id), stream_id)
        if data := self.h2_conn.data_to_send():
            yield commands.SendData(self.conn, data)
        yield from self._wake_later()

    def _wake_later(self) -> layer.CommandGenerator[None]:
        if self._withheld and self._timer is None:
            self._timer = commands.RequestWakeup(POLL * 2)
            yield self._timer

    def _is_stalled(self, stream_id: int) -> bool:
        assert isinstance(self.context.client, ClientConnection)
        return _is_stalled(self.context.client, self.their_stream_id.get(stream_id))


def install() -> None:
    """mitmproxy makes it by its module-level name."""
    vars(core)["Http2Client"] = _WindowedClient

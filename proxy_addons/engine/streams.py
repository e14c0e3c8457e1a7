"""mitmproxy's HTTP layer, changed where hooks cannot reach.

A body is either held whole, within limits of size and time, or streamed in bounded memory.
"""

import time
from functools import partial

from mitmproxy import flow, http
from mitmproxy.connection import ConnectionState
from mitmproxy.net.http import url
from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.layers import http as core
from mitmproxy.proxy.layers.http import _upstream_proxy

from pared.http.notices import notice_for
from pared.net.route import authority_of
from pared.pipeline.patience import Patience
from pared.portal.caller import HOST
from proxy_addons.engine.client import ClientConnection
from proxy_addons.engine.hooks import (
    BodyPiece,
    BodyPieceHook,
    BodyReleasedHook,
    FlowAbandonedHook,
    FlowEndedHook,
    NextPieceHook,
    OriginAnsweredHook,
    Piece,
    UploadPieceHook,
)
from proxy_addons.engine.http1 import UnconfirmedEnd
from proxy_addons.engine.redirect import Redirect
from proxy_addons.engine.tls_layers import tunnel, undecided
from proxy_addons.flow import Delivery, Flow, Sender

type Commands = layer.CommandGenerator[None]

PORTAL = (HOST, 0)
LARGEST_HELD = 32_000_000
PIECE = 16_000
SMALL_REQUEST = 64_000
ANSWER_SECONDS, ANSWER_SECONDS_WITH_A_COPY = 90, 20
NO_ISSUER = "unable to get local issuer certificate"
TICK = 0.3


class Stream(core.HttpStream):
    flow: Flow
    _retried = False
    _ended = False
    _watching = False
    _paces_connection = False
    _patience: Patience | None = None

    def state_wait_for_request_headers(self, event: core.RequestHeaders) -> Commands:
        client = self.context.client
        assert isinstance(client, ClientConnection)
        event.replay_flow = new = Flow(client, self.context.server)
        direct = self.mode is not core.HTTPMode.transparent and not event.request.host
        if direct and client.redirect:
            direct = False
            _address_by_host(event.request, client.redirect)
        new.client, new.sender, new.delivery = client, Sender(direct), Delivery()
        if direct and not event.request.host_header:
            event.request.host_header = HOST  # Health checks speak HTTP/1.0, which needs none.
        if direct and self.mode is core.HTTPMode.upstream:
            event.request.data.scheme = b"http"
        yield from super().state_wait_for_request_headers(event)

    def handle_event(self, event: events.Event) -> Commands:
        if (
            isinstance(event, core.RequestProtocolError)
            and hasattr(self, "flow")
            and (self.flow.delivery.linked or self.flow.delivery.streams_from_addon)
        ):
            self.flow.is_abandoned = True
            yield FlowAbandonedHook(self.flow)
        yield from super().handle_event(event)

    def _handle_event(self, event: events.Event) -> Commands:
        if isinstance(event, events.Wakeup):
            self._watching = False
            yield from self._watch()
        else:
            if isinstance(event, UnconfirmedEnd):
                self.flow.delivery.may_be_cut = True
            elif isinstance(event, core.ResponseData) and (record := self.flow.delivery.record):
                record(event.data)
            yield from super()._handle_event(event)

    def check_body_size(self, request: bool) -> layer.CommandGenerator[bool]:
        if request:
            length = self.flow.request.headers.get("content-length", "")
            self.flow.request.stream = not length.isdigit() or int(length) > SMALL_REQUEST
        elif held := len(self.response_body_buf):
            if held > LARGEST_HELD or not self.flow.delivery.may_hold(held):
                yield from self._let_go()
                return False
            self._patience = self._patience or Patience(self.flow.wanted)
            self._patience.arrived(held)
            assert self.flow.response
            if str(held) != self.flow.response.headers.get("content-length"):
                yield from self._watch_later()
        return False

    def start_request_stream(self) -> Commands:
        if self.flow.response or self.flow.delivery.linked:
            self.client_state = self._divert_request_body
        else:
            yield from super().start_request_stream()

    def _divert_request_body(self, event: events.Event) -> Commands:
        """It goes to the link, or nowhere if pared has answered."""
        if not isinstance(event, core.RequestData):
            yield from self.state_consume_request_body(event)
        elif event.data and not self.flow.response and not (yield from self._is_upload_stopped(event.data)):
            yield UploadPieceHook(Piece(self.flow, event.data))

    def make_server_connection(self) -> layer.CommandGenerator[bool]:
        request = self.flow.request
        if self.flow.sender.for_portal:
            portal, _ = yield core.GetHttpConnection(PORTAL, False, None, "tcp")
            self.context.server = self.flow.server_conn = portal
        elif not (yield from self._connect()):
            return False
        unframed = request.is_http2 and request.stream and "content-length" not in request.headers
        if unframed and request.raw_content is None and self.context.server.alpn != b"h2":
            request.headers["transfer-encoding"] = "chunked"
        if self.flow.wanted.type == "document":
            yield from self._watch_later()
        return True

    def state_wait_for_response_headers(self, event: core.ResponseHeaders) -> Commands:
        if event.response.status_code == 101 and "upgrade" not in self.flow.request.headers:
            yield from self._hang_up()
            yield from self._fail("it switched protocols unasked")
            return
        # The origin's connection goes on reading its own object for framing, so the addons get another.
        theirs = event.response.data
        event.response = http.Response(
            b"HTTP/1.1",
            theirs.status_code,
            theirs.reason or http.status_codes.RESPONSES.get(theirs.status_code, "").encode(),
            http.Headers(theirs.headers.fields),
            None,
            None,
            theirs.timestamp_start,
            None,
        )
        self.flow.response = event.response
        if not (yield from self._answer_from_cache(hang_up=not event.end_stream)):
            yield from super().state_wait_for_response_headers(event)

    def _answer_from_cache(self, *, hang_up: bool) -> layer.CommandGenerator[bool]:
        """Whether the cache has answered in place of the origin, or of the notice of its failure."""
        if not self.flow.delivery.is_cached:
            return False
        theirs = self.flow.response
        yield OriginAnsweredHook(self.flow)
        if self.flow.response is theirs:
            return False
        if hang_up:
            yield from self._hang_up()
        yield core.HttpResponseHeadersHook(self.flow)
        if not (yield from self.check_killed(True)):
            yield from self.send_response()
        return True

    def start_response_stream(self) -> Commands:
        if self.flow.delivery.answered:
            # The origin's body is not wanted.
            yield from self._hang_up()
            yield from self.send_response()
            return
        delivery = self.flow.delivery
        self._paces_connection, delivery.hold = delivery.paced or delivery.hold, False
        self.flow.client.paced += self._paces_connection
        assert self.flow.response
        framing = ("content-length", "transfer-encoding")
        if not (self.flow.request.is_http2 or any(name in self.flow.response.headers for name in framing)):
            self.flow.client.unframed = True
        yield from super().start_response_stream()

    def state_stream_request_body(self, event: events.Event) -> Commands:
        if not (isinstance(event, core.RequestData) and (yield from self._is_upload_stopped(event.data))):
            yield from super().state_stream_request_body(event)

    def state_stream_response_body(self, event: events.Event) -> Commands:
        if isinstance(event, core.ResponseData):
            self.flow.delivery.sent += len(event.data)
            self.flow.delivery.original += len(event.data)
            if (yield from self._is_stopped(self.flow.delivery.sent)):
                return
        elif isinstance(event, core.ResponseEndOfMessage):
            self.flow.client.unframed = False
        yield from super().state_stream_response_body(event)

    def send_response(self, already_streamed: bool = False) -> Commands:
        if self.flow.delivery.streams_from_addon and not (already_streamed or self.flow.delivery.answered):
            yield from self._stream_from_addon()
            return
        for command in super().send_response(already_streamed):
            event = command.event if isinstance(command, core.SendHttp) else None
            if not (self.flow.delivery.paced and isinstance(event, core.ResponseData)):
                yield command
                continue
            for start in range(0, len(event.data), PIECE):
                piece = event.data[start : start + PIECE]
                yield BodyPieceHook(BodyPiece(self.flow, len(piece)))
                if (yield from self.check_killed(False)):
                    return
                yield core.SendHttp(core.ResponseData(self.stream_id, piece), self.context.client)

    def state_done(self, _: object) -> Commands:
        yield from ()

    def flow_done(self) -> Commands:
        yield from self._end()
        assert self.flow.response
        if self.flow.response.status_code == 101:
            self.flow.live = False
            self.child_layer = tunnel(self.context)
            self._handle_event = self.passthrough  # type: ignore[method-assign]
            yield from self.child_layer.handle_event(events.Start())
            yield core.SendHttp(core.ResponseEndOfMessage(self.stream_id), self.context.client)
        else:
            yield from super().flow_done()

    def passthrough(self, event: events.Event) -> Commands:
        """mitmproxy takes a client's FIN for the end of both ways. A router would pass it on as it is."""
        if isinstance(event, events.Wakeup) and self.flow.request.method != "CONNECT":
            return
        client = self.flow.client
        awaits_answer = (
            isinstance(event, core.RequestEndOfMessage)
            and client.redirect
            and client.tunnelled
            and client.state is ConnectionState.CAN_WRITE
        )
        for command in super().passthrough(event):
            if awaits_answer and type(command) is commands.CloseConnection:
                command = commands.CloseTcpConnection(command.connection, half_close=True)
            yield command

    def handle_protocol_error(
        self, event: core.RequestProtocolError | core.ResponseProtocolError
    ) -> Commands:
        if self.flow.is_abandoned and isinstance(event, core.RequestProtocolError):
            self.client_state = self.state_errored  # There is no origin's connection to tell.
        if (
            isinstance(event, core.RequestProtocolError)
            and self.server_state == self.state_stream_response_body
        ):
            self._note_cut_off()
        if self._ended and isinstance(event, core.ResponseProtocolError):
            return  # A broken answer is followed by the end of its connection.
        unanswered = self.server_state in (
            self.state_wait_for_response_headers,
            self.state_consume_response_body,
        )
        from_origin = (
            isinstance(event, core.ResponseProtocolError) and event.code.http_status_code() is not None
        )
        if not (from_origin and unanswered and self.client_state == self.state_done):
            yield from super().handle_protocol_error(event)
            yield from self._end()
        elif self._may_retry(event.message):
            self._retried = True
            if (yield from self.make_server_connection()):
                yield core.SendHttp(
                    core.RequestHeaders(self.stream_id, self.flow.request, True), self.context.server
                )
                yield core.SendHttp(core.RequestEndOfMessage(self.stream_id), self.context.server)
        else:
            yield from self._fail(event.message)

    def check_invalid(self, request: bool) -> layer.CommandGenerator[bool]:
        invalid: bool = yield from super().check_invalid(request)
        if invalid:
            yield from self._end()
        return invalid

    def check_killed(self, emit_error_hook: bool) -> layer.CommandGenerator[bool]:
        killed: bool = yield from super().check_killed(emit_error_hook)
        if killed:
            yield from self._end()
        return killed

    def handle_connect_regular(self) -> Commands:
        self._leave_opaque_unread()
        is_tunnel = not self.flow.response and not self.flow.delivery.intercept
        if is_tunnel and (failure := (yield commands.OpenConnection(self.context.server))):
            self.flow.notify(notice_for(failure), failure)
            assert self.flow.response
            self.flow.response.headers["connection"] = "close"
        self.child_layer = self._inside()
        yield from self.handle_connect_finish()  # type: ignore[no-untyped-call]

    def handle_connect_upstream(self) -> Commands:
        self._leave_opaque_unread()
        parent = _upstream_proxy.HttpUpstreamProxy.make(self.context, True)
        parent /= self._inside()
        self.child_layer = parent[0]
        yield from self.handle_connect_finish()  # type: ignore[no-untyped-call]

    def _leave_opaque_unread(self) -> None:
        if (redirect := self.flow.client.redirect) and redirect.is_opaque:
            self.flow.delivery.intercept = False

    def _inside(self) -> layer.Layer:
        if not self.flow.response:
            self.flow.client.inside = True
            self.flow.live = False
        return (
            undecided(self.context)
            if self.flow.delivery.intercept or self.flow.response
            else tunnel(self.context)
        )

    def _connect(self) -> layer.CommandGenerator[bool]:
        """A chain that lacked an intermediate has been completed by the time its failure is told."""
        request, server, client = self.flow.request, self.flow.server_conn, self.flow.client
        for _attempt in range(2):
            address, secure = (request.host, request.port), request.scheme == "https"
            if client.is_linked:
                client.far_tls, secure = secure, False
            connection, failure = yield core.GetHttpConnection(address, secure, server.via, "tcp")
            if not failure:
                self.context.server = self.flow.server_conn = connection
                return True
            if not failure.endswith(NO_ISSUER):
                break
        error = core.ResponseProtocolError(self.stream_id, failure, core.ErrorCode.CONNECT_FAILED)
        yield from self.handle_protocol_error(error)
        return False

    def _may_retry(self, failure: str) -> bool:
        """An origin may close an idle connection just as it is reused."""
        request, opened = self.flow.request, self.context.server.timestamp_start
        reused = opened is not None and opened < request.timestamp_start
        harmless = request.method in ("GET", "HEAD") and request.raw_content == b""
        return reused and harmless and not self._retried and not self.flow.response and "closed" in failure

    def _watch_later(self) -> Commands:
        if not self._watching:
            self._watching = True
            yield commands.RequestWakeup(TICK)

    def _watch(self) -> Commands:
        """A page whose origin never answers is an error. A body that is late is passed on as it comes."""
        if self._ended:
            return
        if self.server_state == self.state_consume_response_body:
            if self._patience is None:
                return
            if self._patience.seconds_left < 0:
                yield from self._let_go()
                return
        elif self.server_state != self.state_wait_for_response_headers:
            return
        elif time.time() - (self.flow.request.timestamp_end or time.time()) > (
            ANSWER_SECONDS_WITH_A_COPY if self.flow.delivery.has_stand_in else ANSWER_SECONDS
        ):
            yield from self._hang_up()
            yield from self._fail("timed out")
            return
        yield from self._watch_later()

    def _stream_from_addon(self) -> Commands:
        yield from self.start_response_stream()
        while True:
            piece = Piece(self.flow, backlog=partial(self.flow.client.backlog, self.stream_id))
            yield NextPieceHook(piece)
            if (yield from self.check_killed(False)):
                return
            if piece.has_failed:
                code = core.ErrorCode.GENERIC_SERVER_ERROR
                yield from self.handle_protocol_error(
                    core.ResponseProtocolError(self.stream_id, "it broke off", code)
                )
                return
            if piece.is_last:
                yield from self.state_stream_response_body(core.ResponseEndOfMessage(self.stream_id))
                return
            if piece.data:
                yield from self.state_stream_response_body(core.ResponseData(self.stream_id, piece.data))
                if self._ended:
                    return

    def _is_upload_stopped(self, data: bytes) -> layer.CommandGenerator[bool]:
        self.flow.delivery.uploaded += len(data)
        return (yield from self._is_stopped(self.flow.delivery.uploaded))

    def _is_stopped(self, size: int) -> layer.CommandGenerator[bool]:
        """Breaks both sides off if a body may not go on. The client sees that it is not whole."""
        may_go_on = self.flow.delivery.may_go_on
        if may_go_on is None or may_go_on(size):
            return False
        if self.context.server.connected and not self.flow.delivery.linked:
            self._note_cut_off()
            yield from self._hang_up()
        error = core.ResponseProtocolError(self.stream_id, "no data is left", core.ErrorCode.CANCEL)
        yield from super().handle_protocol_error(error)
        self.client_state = self.server_state = self.state_errored
        yield from self._end()
        return True

    def _let_go(self) -> Commands:
        held = bytes(self.response_body_buf)
        self.response_body_buf.clear()
        yield from self.start_response_stream()
        yield from self.state_stream_response_body(core.ResponseData(self.stream_id, held))
        yield BodyReleasedHook(self.flow)

    def _note_cut_off(self) -> None:
        """HTTP/2 gives up one stream, and its connection goes on counting what arrives."""
        if self.context.server.alpn != b"h2":
            self.flow.client.cut_off |= {self.context.server.id}

    def _hang_up(self) -> Commands:
        cancel = core.RequestProtocolError(self.stream_id, "not wanted", core.ErrorCode.CANCEL)
        yield core.SendHttp(cancel, self.context.server)

    def _fail(self, failure: str) -> Commands:
        self.flow.error = flow.Error(failure)
        self.flow.notify(notice_for(failure), f"{self.flow.request.host}: {failure}")
        self.response_body_buf.clear()
        if not (yield from self._answer_from_cache(hang_up=False)):
            yield from self.send_response()

    def _end(self) -> Commands:
        if not self._ended:
            self._ended = True
            self.flow.client.paced -= self._paces_connection
            yield FlowEndedHook(self.flow)


def _address_by_host(request: http.Request, redirect: Redirect) -> None:
    """Gives a redirected request the target that its client would have named to a proxy."""
    request.data.host = url.parse_authority(request.host_header or "", check=False)[0] or redirect.address
    request.data.scheme, request.data.port = b"http", redirect.port
    request.authority = request.host_header or authority_of(redirect.address, redirect.port)


class Http(core.HttpLayer):
    def __init__(self, context: layer.Context, mode: core.HTTPMode) -> None:
        super().__init__(context, mode)
        assert isinstance(context.client, ClientConnection)
        context.client.http_layers += (self,)

    def make_stream(self, stream_id: int) -> Commands:
        for old in [
            key for key, stream in self.streams.items() if stream.client_state == stream.state_errored
        ]:
            del self.streams[old]
        self.streams[stream_id] = Stream(self.context.fork(), stream_id)
        yield from self.event_to_child(self.streams[stream_id], events.Start())

    def get_connection(self, event: core.GetHttpConnection, *, reuse: bool = True) -> Commands:
        """mitmproxy would keep every closed connection, and repeat a failed one's error for good."""
        used = {
            stream.context.server for stream in self.streams.values()
        } | self.waiting_for_establishment.keys()
        for old in [
            each for each in self.connections if each.state is ConnectionState.CLOSED and each not in used
        ]:
            old.error = None
            if old.timestamp_end and old.timestamp_end < time.time() - 1:
                del self.connections[old]
        yield from super().get_connection(event, reuse=reuse)
        self.context.server.error = None

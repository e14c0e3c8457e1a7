"""The hooks that pared adds to mitmproxy's. An addon takes one with a method of the hook's `name`."""

from collections.abc import Callable
from dataclasses import dataclass

from mitmproxy.proxy import commands

from proxy_addons.flow import Flow


@dataclass
class FlowEndedHook(commands.StartHook):
    """A request is over, whether it succeeded or not."""

    name = "flow_ended"
    blocking = False
    flow: Flow


@dataclass
class BodyReleasedHook(commands.StartHook):
    """A body that was being held has begun to stream."""

    name = "body_released"
    blocking = False
    flow: Flow


@dataclass
class OriginAnsweredHook(commands.StartHook):
    """The origin's head has come, or `flow.error` says why not. The cache may answer in its place."""

    name = "origin_answered"
    flow: Flow


@dataclass
class BodyPiece:
    flow: Flow
    size: int


@dataclass
class BodyPieceHook(commands.StartHook):
    """The next piece of a paced body is sent when this hook has ended."""

    name = "body_piece"
    piece: BodyPiece


@dataclass
class Piece:
    """A piece of a body that crosses a pair's link, or comes from the cache."""

    flow: Flow
    data: bytes = b""
    is_last: bool = False
    has_failed: bool = False
    backlog: Callable[[], int] = int
    """How much of the response already waits for the client."""


@dataclass
class UploadPieceHook(commands.StartHook):
    name = "upload_piece"
    piece: Piece


@dataclass
class NextPieceHook(commands.StartHook):
    """An addon fills `piece` with what comes next of the response."""

    name = "next_piece"
    piece: Piece


@dataclass
class FlowAbandonedHook(commands.StartHook):
    """The client has given a request up, perhaps while another hook is still waiting."""

    name = "flow_abandoned"
    blocking = False
    flow: Flow

"""The SDK's calls to the resource monitor and the engine, which go to the host as they are."""

import contextvars
import enum
from asyncio import Future
from collections.abc import Callable
from typing import Any

from componentize_py_types import Err
from wit_world.imports import resources, run, types, wire

from ..core import context, failures, sites
from ..core.loop import Waiter, loop
from ..protobuf.wire import read_fields

STACK_TYPE = "pulumi:pulumi:Stack"

# The host sets the root resource and signals shutdown itself.
_ANSWERED_HERE = ("Log", "SetRootResource", "SignalAndWaitForShutdown")

# The number of the field `unknown` in each response that has one. The SDK may be too old to know of it.
_UNKNOWN_FIELD = {"RegisterResource": 8, "ReadResource": 4, "Invoke": 3}

# The program may handle a failure of these.
_QUERIES = ("Invoke", "Call", "ExistsResource", "RequirePulumiVersion")

StatusCode = enum.Enum(
    "StatusCode",
    """OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED
    RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS
    UNAUTHENTICATED""",
)


class RpcError(Exception):
    def code(self) -> object:
        # The SDK takes some other codes to mean that the engine is shutting down, and then ends in silence.
        return StatusCode["UNKNOWN"]

    def details(self) -> str:
        return str(self.args[0])


class _Sent(BaseException):
    """Unwinds the SDK's function, which would block a thread natively. It is run again when the reply has come."""


class _Attempt:
    """A function that the SDK has handed to its executor. It makes one call, and has no other effect."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.function = function
        self.context = contextvars.copy_context()
        self.future: Future[Any] = Future(loop=loop)
        self.reply: types.Reply | None = None

    def run(self, reply: types.Reply | None = None) -> None:
        global _attempt
        _attempt = self
        self.reply = reply
        try:
            result = self.context.run(self.function)
            if not self.future.cancelled():
                self.future.set_result(result)
        except _Sent:
            pass
        except Exception as error:
            if not self.future.cancelled():
                self.future.set_exception(error)
        finally:
            _attempt = None


_attempt: _Attempt | None = None


def run_request(function: Callable[[], Any]) -> Future[Any]:
    attempt = _Attempt(function)
    attempt.run()
    return attempt.future


def call(method: str, request: Any, decode: Callable[[bytes], Any]) -> Any:
    """A blocking gRPC call."""
    if method in _ANSWERED_HERE:
        if method == "Log":
            wire.log(request.SerializeToString())
        return decode(b"")
    if _attempt is None:
        return _respond(method, loop.block_on_reply(_send(method, request)), decode)
    if _attempt.reply is None:
        loop.waiters[_send(method, request)] = Waiter(_attempt.run, _attempt.future)
        raise _Sent
    return _respond(method, _attempt.reply, decode)


def _send(method: str, request: Any) -> int:
    encoded = request.SerializeToString()
    origin = sites.current_origin()
    is_resource = method in ("RegisterResource", "ReadResource")
    return wire.send(method, encoded, _take_draft(request, origin) if is_resource else None, origin)


def _take_draft(request: Any, origin: types.Origin) -> resources.Draft | None:
    """The stack has none."""
    registration = context.current().resource
    if registration is None and request.type == STACK_TYPE:
        return None
    draft = registration.take_draft() if registration else None
    # Without one, some code has called the monitor itself.
    return draft or wire.declare(request.type, request.name, origin)


def _respond(method: str, reply: types.Reply, decode: Callable[[bytes], Any]) -> Any:
    if isinstance(reply.outcome, Err):
        failures.note_host_failure(reply.outcome.value, is_query=method in _QUERIES)
        raise RpcError(reply.outcome.value.message)
    (node,) = reply.outcome.value
    encoded = node.value if isinstance(node, types.Node_Bytes) else b""
    response = decode(encoded)
    is_unknown = method in _UNKNOWN_FIELD and (_UNKNOWN_FIELD[method], 1) in read_fields(encoded)
    current = context.current()
    if method != "Invoke" and method in _UNKNOWN_FIELD and current.resource:
        current.resource.is_unknown = is_unknown
    elif is_unknown and _attempt and not (current.accepts_unknown and hasattr(response, "unknown")):
        # A plain result has no way to be unknown, and the SDK would give an empty one. So none is ever given.
        gap = types.Gap_Unknown(types.UnknownSource(reply.entity, ""))
        run.skipped(types.Activity(types.TaskKind.SPAWNED, current.site), gap)
        raise _Sent
    return response

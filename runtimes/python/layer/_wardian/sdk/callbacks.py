"""The engine's calls to transforms and hooks, which go to the SDK's own callback server."""

import contextvars
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, NoReturn

from componentize_py_types import Err, Ok
from wit_world.imports import resources, types

from ..core import context, failures
from ..core.loop import loop


class Handler(NamedTuple):
    behaviour: Callable[[Any, Any], Awaitable[Any]]
    decode: Callable[[bytes], Any]


class _Thrown(NamedTuple):
    error: BaseException
    activity: types.Activity
    is_hook: bool


class _CallContext:
    async def abort(self, _code: object, details: str) -> NoReturn:
        raise RuntimeError(details)


# The SDK makes a server in each context that needs one. They share their callbacks here, so the first serves them all.
_servers: list[tuple[Handler, contextvars.Context]] = []

# What the program's callback raised in each open call. The SDK passes on only the text.
_thrown: dict[int, _Thrown] = {}


def listen(handler: Handler) -> None:
    if not _servers:
        _servers.append((handler, contextvars.copy_context()))


def note_thrown(error: BaseException, activity: types.Activity, is_hook: bool) -> None:
    if (call := context.current().call) is not None:
        failures.note_raised(error, activity)
        _thrown[call] = _Thrown(error, activity, is_hook)


def serve(call: types.Call) -> None:
    # The SDK keeps its settings in context variables, so a call starts with those that the server had.
    handler, settings = _servers[0]
    within = settings.copy()
    within.run(context.variable.set, context.Context(call=call.id))
    loop.spawn(_answer(call, handler), types.Activity(types.TaskKind.CALLBACK, context.NOWHERE), within)


async def _answer(call: types.Call, handler: Handler) -> None:
    (node,) = call.arguments
    outcome: Ok[list[types.Node]] | BaseException
    try:
        request = handler.decode(node.value if isinstance(node, types.Node_Bytes) else b"")
        response = await handler.behaviour(request, _CallContext())
        outcome = Ok([types.Node_Bytes(response.SerializeToString())])
    except BaseException as error:
        # The SDK aborts the call while it handles the cause.
        outcome = error.__context__ or error

    if thrown := _thrown.pop(call.id, None):
        fail = failures.new_failure if thrown.is_hook else failures.report
        resources.answer(call.id, Err(fail(thrown.error, thrown.activity)))
    elif isinstance(outcome, BaseException):
        resources.answer(call.id, Err(failures.report(outcome)))
    else:
        resources.answer(call.id, outcome)

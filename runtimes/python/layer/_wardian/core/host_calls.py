"""HTTP requests and commands, which the host carries out. `docs/wit.md` has their inputs and replies."""

from collections.abc import Iterator
from typing import Any

from componentize_py_types import Err
from wit_world.imports import resources, run, types

from . import failures, host, sites
from .loop import loop


class HostCallError(Exception):
    """The call failed or was denied. An exception that wraps this one must keep it as its cause."""


def call_host(service: str, inputs: dict[str, Any]) -> dict[str, Any]:
    """No other task runs meanwhile. `wardian check` carries out no call, and this then never returns."""
    nodes = list(_encode(inputs))
    origin = sites.current_origin()
    draft = resources.declare_query(types.QueryKind.HOST, service, origin)
    entity = draft.id()
    resources.submit(draft, nodes, [types.Node_Map([])])
    outcome = loop.block_on_reply(entity).outcome
    if isinstance(outcome, Err):
        failures.note_host_failure(outcome.value, is_query=True)
        raise HostCallError(outcome.value.message)
    reply: dict[str, Any] | None = _decode(iter(outcome.value))
    if reply is None:
        gap = types.Gap_Unknown(types.UnknownSource(entity, ""))
        run.skipped(types.Activity(types.TaskKind.SPAWNED, origin.site), gap)
        loop.block_on_future(loop.create_future())
    return reply or {}


def _encode(value: object) -> Iterator[types.Node]:
    match value:
        case None:
            yield types.Node_Null()
        case str():
            yield types.Node_Text(host.plain_text(value))
        case bytes():
            yield types.Node_Bytes(value)
        case int() | float():
            yield types.Node_Number(float(value))
        case list():
            yield types.Node_List(len(value))
            for item in value:
                yield from _encode(item)
        case dict():
            yield types.Node_Map([host.plain_text(key) for key in value])
            for item in value.values():
                yield from _encode(item)
        case _:
            raise TypeError(f"expected str or bytes, not {type(value).__name__}")


def _decode(nodes: Iterator[types.Node]) -> Any:
    """An unknown is `None`, as a null is."""
    match node := next(nodes):
        case types.Node_Secret() | types.Node_Depends():
            return _decode(nodes)
        case types.Node_List():
            return [_decode(nodes) for _ in range(node.value)]
        case types.Node_Map():
            return {key: _decode(nodes) for key in node.value}
        case _:
            return getattr(node, "value", None)

"""The component's exports, which hand each call to the layer."""

import sys
import traceback
from collections.abc import Callable

import _wardian_stdlib
from _wardian import boot
from wit_world import exports
from wit_world.imports import code, run, types


def call_layer[Result](function: Callable[..., Result], *arguments: object) -> Result:
    """An exception that leaves an export traps, so the host is told of it first."""
    try:
        return function(*arguments)
    except BaseException as error:
        run.crashing("".join(traceback.format_exception(error, limit=-8)), types.Site("", 0, 0), None)
        raise


class Reactor(exports.Reactor):
    def start(self) -> types.Progress:
        _wardian_stdlib.read = code.read
        sys.path[:] = [_wardian_stdlib.FOLDER]
        return call_layer(boot.start)

    def deliver(self, events: list[types.Event]) -> types.Progress:
        return call_layer(boot.deliver, events)

    def inspect(self, stalled: bool) -> types.Snapshot:
        return call_layer(boot.inspect)

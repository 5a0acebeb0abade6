"""Keeps the host told of the user's running line, so that a limit or a trap is reported there."""

import sys
from types import CodeType

from .sites import mark_position

# A tool's ID that `sys.monitoring` reserves for nobody.
TOOL = 4

JUMPS_BETWEEN_MARKS = 2048

_jumps = 0


def install() -> None:
    sys.monitoring.use_tool_id(TOOL, "wardian")
    sys.monitoring.register_callback(TOOL, sys.monitoring.events.LINE, _on_line)
    sys.monitoring.register_callback(TOOL, sys.monitoring.events.JUMP, _on_jump)


def watch(body: CodeType) -> None:
    """Each line is marked when it first runs, and a loop now and then."""
    sys.monitoring.set_local_events(TOOL, body, sys.monitoring.events.LINE | sys.monitoring.events.JUMP)
    for constant in body.co_consts:
        if isinstance(constant, CodeType):
            watch(constant)


def _on_line(_body: CodeType, _line: int) -> object:
    mark_position()
    return sys.monitoring.DISABLE


def _on_jump(_body: CodeType, source: int, target: int) -> object:
    global _jumps
    if target > source:
        return sys.monitoring.DISABLE
    _jumps += 1
    if _jumps % JUMPS_BETWEEN_MARKS == 0:
        mark_position()
    return None

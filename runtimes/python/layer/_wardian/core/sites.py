"""The user's lines, as the host is told them."""

import functools
import itertools
import sys
from collections.abc import Iterator
from types import CodeType, FrameType

from wit_world.imports import code, interpreter, types

from . import context, host
from .roles import USER, roles

# As many frames as a report shows.
FRAMES_MARKED = 4

# The loop's function that runs a task. Any frames below it are those of other tasks, in blocking calls.
task_runner: CodeType | None = None


def site_in(path: str, line: int, column: int = 0) -> types.Site:
    return types.Site(path.removeprefix(f"{host.source_root}/"), line, column)


@functools.cache
def source_lines(path: str) -> list[bytes]:
    return (code.read(path) or b"").removeprefix(b"\xef\xbb\xbf").splitlines()


# By the identity of a code object, since equal ones may be of different files. Each entry keeps its code alive.
_positions: dict[int, tuple[CodeType, list[tuple[int | None, ...]]]] = {}


def site_at(body: CodeType, offset: int) -> types.Site:
    """The start of the expression that the instruction at a byte offset belongs to."""
    if id(body) not in _positions:
        _positions[id(body)] = (body, list(body.co_positions()))
    line, _, byte, _ = _positions[id(body)][1][max(offset, 0) // 2]
    lines = source_lines(body.co_filename)
    if not line or byte is None or line > len(lines):
        return site_in(body.co_filename, line or body.co_firstlineno)
    return site_in(body.co_filename, line, len(lines[line - 1][:byte].decode(errors="replace")) + 1)


def site_of(frame: FrameType) -> types.Site:
    return site_at(frame.f_code, frame.f_lasti)


def task_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """The frames of one task, from this one outwards."""
    while frame is not None and frame.f_code is not task_runner:
        yield frame
        frame = frame.f_back


def user_frames(frame: FrameType | None) -> Iterator[FrameType]:
    return (frame for frame in task_frames(frame) if roles[frame.f_code.co_filename] == USER)


def current_site() -> types.Site:
    """The user's innermost line on the stack, or else the line that the running task came from."""
    frame = next(user_frames(sys._getframe(1)), None)
    return context.current().site if frame is None else site_of(frame)


def current_origin() -> types.Origin:
    return types.Origin(current_site(), 0, context.current().call)


def mark_position() -> None:
    """Tells the host which lines are running. Call this before anything that the host may deny."""
    frames = itertools.islice(user_frames(sys._getframe(1)), FRAMES_MARKED)
    running = [site_of(frame) for frame in frames] or [context.current().site]
    interpreter.running_at([site for site in running if site.file])

"""What a suspended task's frames hold. Nothing here runs any of the program's code."""

import functools
from asyncio import Future
from collections.abc import Iterator
from types import BuiltinMethodType, FrameType, FunctionType, MethodType
from typing import Any

from ..core.roles import USER, roles

# How many functions deep a callback is searched for a future that it could resolve.
SEARCH_DEPTH = 3


def frames_of(task: Future[Any]) -> list[FrameType]:
    """The frames of the coroutines that a task is suspended in, outermost first."""
    frames = []
    coroutine = task.get_coro() if hasattr(task, "get_coro") else None
    while (frame := getattr(coroutine, "cr_frame", None)) is not None:
        frames.append(frame)
        coroutine = getattr(coroutine, "cr_await", None)
    return frames


def is_users(frame: FrameType) -> bool:
    return roles[frame.f_code.co_filename] == USER


def is_pending(value: object) -> bool:
    return issubclass(type(value), Future) and not value.done()  # type: ignore[attr-defined]


def captured_by(frame: FrameType) -> list[Any]:
    """The values of the variables that a frame's function has from the function around it."""
    return [frame.f_locals[name] for name in frame.f_code.co_freevars if name in frame.f_locals]


def used_by(frame: FrameType) -> list[object]:
    """A frame's variables, and the globals that its code names."""
    named = [frame.f_globals[name] for name in frame.f_code.co_names if name in frame.f_globals]
    return named if frame.f_locals is frame.f_globals else [*frame.f_locals.values(), *named]


def reachable_from(values: list[object]) -> set[int]:
    """The identities of these values, and of what the functions among them hold."""
    reached = {id(value) for value in values}
    for _ in range(SEARCH_DEPTH):
        values = [inner for value in values for inner in _held_by(value) if id(inner) not in reached]
        reached.update(map(id, values))
    return reached


def _held_by(value: Any) -> Iterator[object]:
    kind = type(value)
    if kind is MethodType or kind is BuiltinMethodType:
        yield value.__self__
    elif kind is functools.partial:
        yield from (value.func, *value.args)
    elif kind is FunctionType and roles[value.__code__.co_filename] == USER:
        yield from (value.__globals__.get(name) for name in value.__code__.co_names)
        yield from value.__defaults__ or ()
        for cell in value.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:
                # The variable has no value yet.
                continue

"""Which pending future waits for which."""

import asyncio
from asyncio import Future
from collections import defaultdict
from types import FrameType
from typing import Any

from ..core.loop import loop
from ..core.roles import SDK, roles
from ..sdk import unfinished
from .frames import captured_by, frames_of, is_pending

type AnyFuture = Future[Any]

# The option that the SDK is resolving while it is in each of these functions.
_OPTION_FUNCTIONS = {
    "_resolve_depends_on_urns": "depends_on",
    "_create_provider_ref": "provider",
    "prepare_aliases": "aliases",
    "_prepare_resource_hooks": "hooks",
}


class FutureGraph:
    def __init__(self) -> None:
        self._blocked = {call.task: call.future for call in loop.blocking_calls}
        # A task of the SDK closes over the bare futures that it is going to resolve.
        self._resolvers: dict[AnyFuture, list[AnyFuture]] = defaultdict(list)
        for task in asyncio.all_tasks(loop):
            frames = frames_of(task)
            if not frames or roles[frames[0].f_code.co_filename] != SDK:
                continue
            for value in captured_by(frames[0]):
                if type(value) is Future and is_pending(value) and value is not self.awaited_by(task):
                    self._resolvers[value].append(task)

    def awaited_by(self, task: AnyFuture) -> AnyFuture | None:
        return self._blocked[task] if task in self._blocked else getattr(task, "_fut_waiter", None)

    def sources_of(self, future: AnyFuture) -> list[AnyFuture]:
        """The pending futures whose end resolves this one, or resumes it if it is a task."""
        if future in unfinished.followers:
            sources = [unfinished.followers[future]]
        elif not isinstance(future, asyncio.Task):
            # `asyncio.gather` keeps the futures that it waits for in `_children`.
            sources = getattr(future, "_children", None) or self._resolvers.get(future, [])
        elif future not in self._blocked and (members := _members_awaited(frames_of(future))):
            sources = members
        else:
            sources = [awaited] if (awaited := self.awaited_by(future)) is not None else []
        return [source for source in sources if not source.done()]

    def part_awaited(self, task: AnyFuture, noun: str) -> tuple[str, str | None]:
        """The label for what the task of a request is waiting for, with the key if that is one of its properties."""
        inner = self.awaited_by(task)
        frames = [] if inner is None else frames_of(inner)
        for frame in frames:
            if frame.f_code.co_name == "serialize_properties" and "k" in frame.f_locals:
                key = str(frame.f_locals["k"])
                return f"{noun} `{key}`", key
            if frame.f_code.co_name in _OPTION_FUNCTIONS:
                return f"option `{_OPTION_FUNCTIONS[frame.f_code.co_name]}`", None
        if _awaits_parent(frames):
            return "option `parent`", None
        return "", None


def _members_awaited(frames: list[FrameType]) -> list[AnyFuture]:
    """What `asyncio.wait` or a task group waits for, since neither one's own future tells."""
    if not frames or frames[-1].f_globals.get("__name__") not in ("asyncio.tasks", "asyncio.taskgroups"):
        return []
    variables = frames[-1].f_locals
    return list(variables.get("fs") or getattr(variables.get("self"), "_tasks", ()))


def _awaits_parent(frames: list[FrameType]) -> bool:
    preparing = next((frame for frame in frames if frame.f_code.co_name == "prepare_resource"), None)
    return preparing is not None and "parent_urn" in preparing.f_locals and "provider_ref" not in preparing.f_locals

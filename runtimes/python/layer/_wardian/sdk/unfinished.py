"""What the SDK has begun and not finished. The program is not complete while any of it is left."""

import sys
from asyncio import Future
from dataclasses import dataclass, field
from typing import Any

from wit_world.imports import resources, types

from ..core import failures


@dataclass(eq=False)
class Registration:
    """A resource, from its constructor to the engine's reply."""

    site: types.Site
    entity: int = 0
    # Until it is sent or withdrawn.
    draft: resources.Draft | None = None
    # The SDK's task that gathers the inputs, sends them, and resolves the outputs.
    task: Future[Any] | None = None
    outputs: list[Any] = field(default_factory=list)
    # Whether the engine skipped its step, so that its outputs are unknown even in an update.
    is_unknown: bool = False

    def take_draft(self) -> resources.Draft | None:
        draft = self.draft
        self.draft = None
        return draft

    def withdraw(self, failure: int) -> None:
        if (draft := self.take_draft()) is not None:
            resources.withdraw(draft, types.Gap_Failure(failure))


# The host's entity for each of the SDK's resources, by its identity. Each entry keeps its resource alive.
entities: dict[int, tuple[object, int]] = {}

# An ordered set.
registrations_under_way: dict[Registration, None] = {}

# The results of the program's `apply` callbacks that have neither ended nor been skipped.
applies: dict[Future[Any], tuple[types.Activity, object]] = {}

# The tasks that register the outputs of a component or of the stack, each with the user's line.
output_tasks: dict[Future[Any], types.Site] = {}

export_sites: dict[str, types.Site] = {}

# The unresolved futures of deferred outputs, each with the user's line and its resolver.
deferreds: dict[Future[Any], tuple[types.Site, object]] = {}

# The futures of deferred outputs whose resolver has been called, each with the future that it now follows.
followers: dict[Future[Any], Future[Any]] = {}

# The SDK's `SETTINGS.outputs` and the list of its `RPCManager`. The SDK itself would wait for all that is in them.
tracked_outputs: Any = ()
tracked_requests: list[Future[Any]] = []


def entity_of(resource: object) -> int | None:
    return entities[id(resource)][1] if id(resource) in entities else None


def track_sdk() -> None:
    global tracked_outputs, tracked_requests
    settings = sys.modules["pulumi.runtime.settings"].SETTINGS
    tracked_outputs = settings.outputs
    tracked_requests = settings.rpc_manager.rpcs


def pending_futures() -> list[Future[Any]]:
    return [future for future in (*tracked_requests, *tracked_outputs) if not future.done()]


def has_any() -> bool:
    return bool(registrations_under_way or applies or output_tasks or pending_futures())


def take_failed_futures() -> list[Future[Any]]:
    """A future that was cancelled counts too, since the code behind it has not run."""
    ended = [future for future in (*tracked_requests, *tracked_outputs) if future.done()]
    tracked_requests[:] = [future for future in tracked_requests if not future.done()]
    return [future for future in ended if failures.exception_of(future) is not None]

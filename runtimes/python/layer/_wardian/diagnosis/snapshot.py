"""The program's unfinished tasks, and what each waits for. It is worked out only when the host asks."""

import functools
from typing import Any

from wit_world.imports import types

from ..core import context, sites
from ..core.loop import loop, site_of_future
from ..sdk import unfinished
from ..sdk.outputs import futures_of
from .frames import frames_of, is_pending, is_users, reachable_from, used_by
from .graph import AnyFuture, FutureGraph

Kind = types.TaskKind


def take_snapshot() -> types.Snapshot:
    return _SnapshotBuilder().build()


def _key(wait: types.Wait) -> tuple[type, int]:
    return type(wait.target), wait.target.value


class _SnapshotBuilder:
    def __init__(self) -> None:
        self._graph = FutureGraph()
        self._tasks: list[types.Task] = []
        # By line, since an older SDK makes four futures for one deferred output.
        self._deferreds: dict[tuple[str, int, int], types.Deferred] = {}
        # What resolves each future at which the search for a cause stops.
        self._owners: dict[Any, types.WaitTarget] = {}
        # The program's own tasks, by the future that ends with each.
        self._program_tasks: dict[AnyFuture, types.Task] = {}

    def build(self) -> types.Snapshot:
        for entity, waiter in loop.waiters.items():
            if is_pending(waiter.future):
                self._owners[waiter.future] = types.WaitTarget_Entity(entity)
        for registration in unfinished.registrations_under_way:
            for output in registration.outputs:
                self._owners.update(dict.fromkeys(futures_of(output), types.WaitTarget_Entity(registration.entity)))
            self._owners[registration.task] = types.WaitTarget_Entity(registration.entity)
        # Every task has its number before the first search, which may end at any of them.
        for future, (activity, _) in unfinished.applies.items():
            self._add_program_task(future, activity)
        for future, activity in loop.program_tasks.items():
            self._add_program_task(future, _refined(future, activity))
        for future, task in self._program_tasks.items():
            site = self._suspension_of(future)
            task.waits = self._waits_of(future, "", site)
            # The host shows a task's own site if the task waits for nothing that is known.
            if site is not None and not (task.waits and task.activity.site.file):
                task.activity = types.Activity(task.activity.kind, site)
        self._add_burials()
        self._add_drafts()
        self._add_outputs()
        self._add_unexplained()
        return types.Snapshot(self._tasks, list(self._deferreds.values()))

    def _add_task(self, activity: types.Activity, submits: int | None = None) -> types.Task:
        self._tasks.append(types.Task(len(self._tasks), activity, submits, []))
        return self._tasks[-1]

    def _add_program_task(self, future: AnyFuture, activity: types.Activity) -> None:
        if future.done() or future in self._program_tasks:
            return
        task = self._add_task(activity)
        self._program_tasks[future] = task
        self._owners[future] = types.WaitTarget_Task(task.id)

    def _suspension_of(self, task: AnyFuture) -> types.Site | None:
        """The user's line at which a task waits."""
        if task in self._blocking_sites:
            return self._blocking_sites[task]
        frames = [frame for frame in frames_of(task) if is_users(frame)]
        return sites.site_of(frames[-1]) if frames else None

    @functools.cached_property
    def _blocking_sites(self) -> dict[Any, types.Site]:
        return {call.task: call.site for call in loop.blocking_calls}

    def _add_burials(self) -> None:
        """A blocking call cannot return before those that began after it, since they are above it on the stack."""
        above: types.Task | None = None
        for call in reversed(loop.blocking_calls):
            task = self._program_tasks.get(call.task) if call.task else None
            if task is None:
                task = self._add_task(types.Activity(Kind.SPAWNED, call.site))
                task.waits = self._waits_of(call.task, "", call.site) if call.task else []
            if call.entity is not None:
                task.waits = [types.Wait(types.WaitTarget_Entity(call.entity), "", call.site)]
            if above is not None:
                task.waits.append(types.Wait(types.WaitTarget_Task(above.id), "a blocking call", call.site))
            above = task

    def _add_drafts(self) -> None:
        for registration in unfinished.registrations_under_way:
            if registration.draft is None or registration.task is None:
                continue
            task = self._add_task(types.Activity(Kind.RELAY, registration.site), registration.entity)
            label, _ = self._graph.part_awaited(registration.task, "input")
            task.waits = self._waits_of(registration.task, label, None)

    def _add_outputs(self) -> None:
        for future, site in unfinished.output_tasks.items():
            label, key = self._graph.part_awaited(future, "output")
            waits = self._waits_of(future, label, None)
            if not site.file:
                self._add_if_unexplained(types.Activity(Kind.MAIN, unfinished.export_sites.get(key or "", site)), waits)
            # The outputs of a component that is stuck itself would only add to the count of what is blocked.
            elif key is not None:
                self._add_task(types.Activity(Kind.SPAWNED, site)).waits = waits

    def _add_unexplained(self) -> None:
        """Natively a program waits even for an output that it never uses."""
        waits = self._waits_for(unfinished.pending_futures(), "", None)
        if waits or (not self._tasks and unfinished.has_any()):
            self._add_if_unexplained(types.Activity(Kind.MAIN, context.NOWHERE), waits)

    def _add_if_unexplained(self, activity: types.Activity, waits: list[types.Wait]) -> None:
        """The stack waits for nearly anything that is stuck, so it is listed only for a cause that no other task has."""
        explained = {_key(wait) for task in self._tasks for wait in task.waits}
        new = [it for it in waits if isinstance(it.target, types.WaitTarget_Deferred) and _key(it) not in explained]
        if new or not self._tasks:
            self._add_task(activity).waits = new or waits

    def _waits_of(self, task: AnyFuture, label: str, site: types.Site | None) -> list[types.Wait]:
        return self._waits_for(self._graph.sources_of(task), label, site)

    def _waits_for(self, futures: list[AnyFuture], label: str, site: types.Site | None) -> list[types.Wait]:
        """Follows pending futures back to the resources, tasks and unresolved futures that they come from."""
        waits: dict[tuple[type, int], types.Wait] = {}
        reached = set(futures)
        pending = list(futures)
        while pending:
            future = pending.pop()
            target = self._owners.get(future) or self._deferred_of(future)
            if target is not None:
                wait = types.Wait(target, label, site)
                waits.setdefault(_key(wait), wait)
                continue
            sources = [source for source in self._graph.sources_of(future) if source not in reached]
            reached.update(sources)
            pending.extend(sources)
        return [waits[key] for key in sorted(waits, key=lambda key: (key[0].__name__, key[1]))]

    def _deferred_of(self, future: AnyFuture) -> types.WaitTarget | None:
        site, resolver = unfinished.deferreds.get(future) or (site_of_future(future), future)
        if site is None:
            return None
        key = (site.file, site.line, site.column)
        if key not in self._deferreds:
            holders = (task for task, awaited, held in self._holdings if id(resolver) in held and future not in awaited)
            holder = next((task.id for task in holders), None)
            self._deferreds[key] = types.Deferred(len(self._deferreds), site, types.Setter_Held(holder))
        return types.WaitTarget_Deferred(self._deferreds[key].id)

    @functools.cached_property
    def _holdings(self) -> list[tuple[types.Task, list[AnyFuture], set[int]]]:
        """Each of the program's tasks, with what it awaits itself, and the identities of what its code can reach."""
        holdings = []
        for future, task in self._program_tasks.items():
            values = [value for frame in frames_of(future) if is_users(frame) for value in used_by(frame)]
            if future in unfinished.applies:
                values.append(unfinished.applies[future][1])
            awaited = self._graph.sources_of(future)
            awaited += [member for source in awaited for member in getattr(source, "_children", ())]
            holdings.append((task, awaited, reachable_from(values)))
        return holdings


def _refined(task: Any, activity: types.Activity) -> types.Activity:
    """The task of the engine's call learns which callback it runs only once it has started."""
    if activity.kind != Kind.CALLBACK:
        return activity
    return task.get_context().get(context.variable, context.EMPTY).activity or activity

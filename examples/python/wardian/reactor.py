"""The three calls by which the host drives a program."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from typing import Any, ClassVar

from componentize_py_types import Ok
from wit_world import exports
from wit_world.imports import run
from wit_world.imports import types as wit

from . import sites
from .environment import Environment
from .loop import LOOP, Job
from .values import decode

ADVICE = {
    "never-resolved": "call `set_result` on the future, on every path",
    "foreign-future": "look for an event, a lock or a queue that no task will get to",
    "callback-failed": "fix the cause, or catch the exception in the callback",
    "panic": "raise an ordinary exception instead",
}


class Program(exports.Reactor):
    """The app's module must have a subclass named `Reactor`, whose `entry` is the main function."""

    entry: ClassVar[Callable[[], Coroutine[Any, Any, None]]]

    def start(self) -> wit.Progress:
        vars(os)["environ"] = Environment()
        for code, help in ADVICE.items():
            run.advise(code, help)
        if folder := run.current_deployment().program_directory:
            os.chdir(folder)
        asyncio._set_running_loop(LOOP)
        entry = type(self).entry
        LOOP.start(entry(), Job(wit.Activity(wit.TaskKind.MAIN, sites.start_of(entry.__code__))))
        return turn()

    def deliver(self, events: list[wit.Event]) -> wit.Progress:
        for event in events:
            assert isinstance(event, wit.Event_Reply), "no callback was declared"
            entity, outcome = event.value.entity, event.value.outcome
            if timer := LOOP.timers.pop(entity, None):
                LOOP.ready.append(timer)
            elif not isinstance(outcome, Ok):
                LOOP.skip(entity, wit.Gap_Failure(outcome.value.id))
            elif reply := LOOP.replies.pop(entity, None):
                reply.set_result(decode(iter(outcome.value)))
        return turn()

    def inspect(self, stalled: bool) -> wit.Snapshot:
        tasks = {task: wit.Task(id, job.activity, job.submits, []) for id, (task, job) in enumerate(LOOP.jobs.items())}
        targets: list[tuple[asyncio.Future[Any], wit.WaitTarget]] = [
            *((task, wit.WaitTarget_Task(described.id)) for task, described in tasks.items()),
            *((reply, wit.WaitTarget_Entity(entity)) for entity, reply in LOOP.replies.items()),
            *((future, wit.WaitTarget_Deferred(id)) for id, future in enumerate(LOOP.deferreds)),
        ]
        for future, target in targets:
            # asyncio keeps this for its call graphs, and through `gather`, `shield` and task groups too.
            for waiter in tasks.keys() & (getattr(future, "_asyncio_awaited_by") or ()):  # noqa: B009
                tasks[waiter].waits.append(
                    wit.Wait(target, LOOP.jobs[waiter].label, sites.suspension(waiter.get_coro()))
                )
        # A future has no setter apart from itself, so there is no telling who might still set it.
        deferreds = [wit.Deferred(id, site, wit.Setter_Held(None)) for id, site in enumerate(LOOP.deferreds.values())]
        for task, described in tasks.items():
            if not described.waits and (site := sites.suspension(task.get_coro())):
                described.activity = wit.Activity(described.activity.kind, site)
        return wit.Snapshot(list(tasks.values()), deferreds)


def turn() -> wit.Progress:
    try:
        return LOOP.turn()
    except BaseException as error:
        # asyncio lets `SystemExit` through.
        run.crashing(f"{type(error).__name__}: {error}", sites.raising(error) or sites.NOWHERE, None)
        raise

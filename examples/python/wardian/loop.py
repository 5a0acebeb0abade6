"""An asyncio loop that the host drives, and that knows what each of its tasks is for."""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Callable, Coroutine
from contextvars import Context, ContextVar
from dataclasses import dataclass
from typing import Any

from wit_world.imports import run
from wit_world.imports import types as wit

from . import sites

STACK = 0

# Set within a `map`, and in the tasks that one starts. The host takes a skipped `map` to have declared nothing.
IN_MAP = ContextVar("in_map", default=False)


class Skipped(BaseException):
    """Unwinds code that cannot get its value. The host knows why, so this is no error of its own."""

    def __init__(self, gap: wit.Gap) -> None:
        self.gap = gap


@dataclass
class Job:
    activity: wit.Activity
    submits: int | None = None
    # What it needs the value that it now waits for as.
    label: str = ""


def declaration() -> wit.Origin:
    if IN_MAP.get():
        raise RuntimeError("this is declared inside `map`\nhelp: await the output, or pass it as an input")
    return origin()


def origin() -> wit.Origin:
    return wit.Origin(sites.caller(), STACK, None)


class Loop(asyncio.AbstractEventLoop):  # type: ignore[misc]
    def __init__(self) -> None:
        self.ready: deque[asyncio.Handle] = deque()
        self.jobs: dict[asyncio.Task[Any], Job] = {}
        self.replies: dict[int, asyncio.Future[Any]] = {}
        self.timers: dict[int, asyncio.TimerHandle] = {}
        # The unset futures that the user's own code has made.
        self.deferreds: dict[asyncio.Future[Any], wit.Site] = {}
        self.peak = 0

    def turn(self) -> wit.Progress:
        while self.ready:
            if not (handle := self.ready.popleft()).cancelled():
                handle._run()
        sys.stdout.flush()
        return wit.Progress.WAITING if self.jobs or self.timers else wit.Progress.COMPLETE

    def start(self, coroutine: Coroutine[Any, Any, Any], job: Job, context: Context | None = None) -> asyncio.Task[Any]:
        task = asyncio.Task(coroutine, loop=self, context=context)
        self.jobs[task] = job
        task.add_done_callback(self.finish)
        if len(self.jobs) > self.peak:
            self.peak = len(self.jobs)
            run.tasks_peaked(self.peak, job.activity.site)
        return task

    def finish(self, task: asyncio.Task[Any]) -> None:
        """Any exception that leaves a task fails the run, whether or not another task catches it."""
        activity = self.jobs.pop(task).activity
        if not task.cancelled():
            if error := task.exception():
                latch(error, activity)
        # One that nobody asked to stop was waiting for a future that was cancelled.
        elif not task.cancelling() or activity.kind in (wit.TaskKind.MAIN, wit.TaskKind.RELAY):
            run.fail("the task was cancelled", activity.site, activity)

    def skip(self, entity: int, gap: wit.Gap) -> None:
        """Whatever waits for the entity's reply gets none."""
        if reply := self.replies.pop(entity, None):
            reply.set_exception(Skipped(gap))

    def job(self) -> Job:
        task = asyncio.current_task(self)
        assert task, "only a task can wait"
        return self.jobs[task]

    def create_task(self, coro: Any, *, context: Context | None = None, **_: object) -> asyncio.Task[Any]:  # noqa: ANN401
        return self.start(coro, Job(wit.Activity(wit.TaskKind.SPAWNED, sites.caller())), context)

    def create_future(self) -> asyncio.Future[Any]:
        future: asyncio.Future[Any] = asyncio.Future(loop=self)
        if sites.is_users(sys._getframe(1).f_code):
            self.deferreds[future] = sites.caller()
            future.add_done_callback(self.deferreds.pop)
        return future

    def call_soon(
        self, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> asyncio.Handle:  # type: ignore[override]
        self.ready.append(handle := asyncio.Handle(callback, args, self, context))
        return handle

    def call_at(  # type: ignore[override]
        self, when: float, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> asyncio.TimerHandle:
        timer = run.start_timer(int(min(max(when - self.time(), 0), 2**32) * 1e9), origin())
        self.timers[timer] = asyncio.TimerHandle(when, callback, args, self, context)
        return self.timers[timer]

    def call_later(  # type: ignore[override]
        self, delay: float, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> asyncio.TimerHandle:
        return self.call_at(self.time() + delay, callback, *args, context=context)

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        for timer in [timer for timer, other in self.timers.items() if other is handle]:
            del self.timers[timer]
            run.cancel_timer(timer)

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        error = context.get("exception") or RuntimeError(context["message"])
        latch(error, wit.Activity(wit.TaskKind.SPAWNED, sites.raising(error) or sites.NOWHERE))

    def time(self) -> float:
        return time.monotonic()

    def get_debug(self) -> bool:
        return False


def latch(error: BaseException, during: wit.Activity) -> wit.Gap:
    """Tells the host of an exception, once however many tasks it passes through."""
    if isinstance(error, Skipped):
        return error.gap
    if "wardian_gap" not in vars(error):
        failure = run.fail(f"{type(error).__name__}: {error}", sites.raising(error) or during.site, during)
        vars(error)["wardian_gap"] = wit.Gap_Failure(failure)
    return vars(error)["wardian_gap"]


LOOP = Loop()  # type: ignore[abstract]

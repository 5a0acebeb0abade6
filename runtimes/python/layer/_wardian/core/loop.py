"""An asyncio event loop that the host's turns drive."""

import asyncio
import contextvars
import sys
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple, NoReturn

import _wardian_stdlib
from wit_world.imports import interpreter, run, types

from . import context, failures, sites
from .errors import UnsupportedError
from .roles import SDK, USER, roles

# A program that polls with `asyncio.sleep(0)` must let the replies in that it is polling for.
ROUNDS_BEFORE_YIELDING = 1000

# The longest timer, in seconds. The host takes nanoseconds in 64 bits.
MAX_DELAY = 2**33


class Waiter(NamedTuple):
    """What waits for the host's reply to a request or a timer."""

    on_reply: Callable[[types.Reply], object]
    # The future that the reply leads to, for a snapshot.
    future: object = None


class BlockingCall(NamedTuple):
    """A call on the stack that waits, for a future or for the reply for an entity."""

    task: asyncio.Task[Any] | None
    site: types.Site
    future: asyncio.Future[Any] | None = None
    entity: int | None = None


class Handle(asyncio.Handle):
    __slots__ = ()

    def __init__(self, callback: Callable[..., object], args: Any, context: contextvars.Context | None) -> None:
        self._callback = callback
        self._args = args
        self._context = contextvars.copy_context() if context is None else context
        self._loop = loop
        self._cancelled = False
        self._repr = None
        self._source_traceback = None


class Loop(asyncio.AbstractEventLoop):
    def __init__(self) -> None:
        self._ready: deque[Any] = deque()
        self._rounds = 0
        self._timers: dict[int, int] = {}
        self._failed_tasks: list[asyncio.Task[Any]] = []
        self._exception_handler: Any = None
        self.waiters: dict[int, Waiter] = {}
        # Outermost first.
        self.blocking_calls: list[BlockingCall] = []
        # The unfinished tasks that are not the SDK's. Any of them may yet declare resources.
        self.program_tasks: dict[asyncio.Task[Any], types.Activity] = {}
        self.newest_task: asyncio.Task[Any]
        # The SDK's requests take the place of the thread that the SDK would wait in.
        self.run_request: Callable[[Callable[[], Any]], asyncio.Future[Any]]

    def attach(
        self,
        serve_call: Callable[[types.Call], None],
        take_snapshot: Callable[[], types.Snapshot],
        settle_failures: Callable[[], None],
    ) -> None:
        """Makes this the running loop, with the parts of the layer that are above it."""
        self._serve_call = serve_call
        self._take_snapshot = take_snapshot
        self._settle_failures = settle_failures
        sites.task_runner = Loop._run_round.__code__
        _wardian_stdlib.find_origin = _origin_of_future
        asyncio.set_event_loop(self)
        asyncio._set_running_loop(self)

    # The host's turns.

    def accept(self, event: types.Event) -> None:
        """Queues the work that an event calls for, and runs nothing."""
        if isinstance(event, types.Event_Call):
            self.call_soon(self._serve_call, event.value)
        elif waiter := self.waiters.pop(event.value.entity, None):
            self.call_soon(waiter.on_reply, event.value)

    def is_busy(self) -> bool:
        return bool(self._ready)

    def run_ready(self) -> None:
        while self._ready:
            self._run_round()
        self._rounds = 0

    def _run_round(self) -> None:
        self._rounds += 1
        if self._rounds > ROUNDS_BEFORE_YIELDING and self.waiters:
            self._rounds = 0
            self.block_on_reply(run.start_timer(0, sites.current_origin()))
        ready = self._ready
        for _ in range(len(ready)):
            # A blocking call inside a callback runs the rest of the round itself.
            if not ready:
                break
            handle = ready.popleft()
            if handle._cancelled:
                continue
            try:
                handle._context.run(handle._callback, *handle._args)
            except BaseException as error:
                # A task keeps its own exception, and raises it here too only for `SystemExit` and `KeyboardInterrupt`.
                if not isinstance(getattr(handle._callback, "__self__", None), asyncio.Task):
                    site = handle._context.get(context.variable, context.EMPTY).site
                    failures.report(error, types.Activity(types.TaskKind.SPAWNED, site))

    def _next_events(self) -> list[types.Event]:
        """Ends the turn with the stack left standing."""
        self._rounds = 0
        cue = interpreter.wait(None)
        while isinstance(cue, interpreter.Cue_Inspect):
            cue = interpreter.wait(self._take_snapshot())
        return cue.value

    def block_on_future[Result](self, awaitable: Awaitable[Result]) -> Result:
        """Runs the other tasks until the result is there, as a blocking invoke does natively."""
        future = asyncio.ensure_future(awaitable, loop=self)
        task = asyncio.current_task(self)
        self.blocking_calls.append(BlockingCall(task, sites.current_site(), future))
        if task is not None:
            asyncio._leave_task(self, task)
        # The other tasks run on top of this one's frames, which must not count against them.
        depth = sum(1 for _ in sites.task_frames(sys._getframe())) + 1
        sys.setrecursionlimit(sys.getrecursionlimit() + depth)
        try:
            while not future.done():
                if self._ready:
                    self._run_round()
                    continue
                if not self.waiters:
                    self._settle_failures()
                for event in self._next_events():
                    self.accept(event)
        finally:
            self.blocking_calls.pop()
            sys.setrecursionlimit(max(sys.getrecursionlimit() - depth, 1))
            if task is not None:
                asyncio._enter_task(self, task)
        return future.result()

    def block_on_reply(self, entity: int) -> types.Reply:
        """Waits for one reply, and runs no task meanwhile."""
        self.blocking_calls.append(BlockingCall(asyncio.current_task(self), sites.current_site(), None, entity))
        reply = None
        while reply is None:
            for event in self._next_events():
                if isinstance(event, types.Event_Reply) and event.value.entity == entity:
                    reply = event.value
                else:
                    self.accept(event)
        self.blocking_calls.pop()
        return reply

    # Tasks and callbacks.

    def call_soon(self, callback: Any, *args: Any, context: contextvars.Context | None = None) -> Handle:  # type: ignore[override]
        handle = Handle(callback, args, context)
        self._ready.append(handle)
        return handle

    call_soon_threadsafe = call_soon  # type: ignore[assignment]

    def create_future(self) -> asyncio.Future[Any]:
        if roles[sys._getframe(1).f_code.co_filename] == USER:
            return _LocatedFuture(sites.current_site())
        return asyncio.Future(loop=self)

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        task: asyncio.Task[Any] = asyncio.Task(coro, loop=self, **options)
        self.newest_task = task
        body = getattr(coro, "cr_code", None)
        if body is None or roles[body.co_filename] != SDK:
            self.program_tasks[task] = types.Activity(types.TaskKind.SPAWNED, sites.current_site())
            task.add_done_callback(self._end_task)
        return task

    def spawn(self, coroutine: Coroutine[Any, Any, None], activity: types.Activity, within: Any = None) -> None:
        """Starts one of the program's tasks that the layer runs itself."""
        self.program_tasks[self.create_task(coroutine, context=within)] = activity

    def _end_task(self, task: asyncio.Task[Any]) -> None:
        activity = self.program_tasks.pop(task)
        if not task.cancelled() and (error := failures.exception_of(task)) is not None:
            failures.note_raised(error, activity)
            self._failed_tasks.append(task)

    def take_unretrieved_tasks(self) -> list[asyncio.Task[Any]]:
        """The program's failed tasks whose exception nothing has looked at. Natively it would be lost in silence."""
        tasks = [task for task in self._failed_tasks if task._log_traceback]
        self._failed_tasks.clear()
        return tasks

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        """There are no threads, so any function but the SDK's runs as a task, and blocks the others meanwhile."""
        if roles[sys._getframe(1).f_code.co_filename] == SDK:
            return self.run_request(func)

        async def call() -> Any:
            return func(*args)

        return self.create_task(call())

    # Timers.

    def time(self) -> float:
        return time.monotonic()

    def call_later(self, delay: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:  # type: ignore[override]
        handle = asyncio.TimerHandle(self.time() + delay, callback, args, self, context)
        timer = run.start_timer(int(min(max(delay, 0), MAX_DELAY) * 1e9), sites.current_origin())

        def fire(_reply: types.Reply) -> None:
            self._timers.pop(id(handle), None)
            self._ready.append(handle)

        self._timers[id(handle)] = timer
        # `asyncio.sleep` passes its future first.
        self.waiters[timer] = Waiter(fire, args[0] if args else None)
        return handle

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:  # type: ignore[override]
        return self.call_later(when - self.time(), callback, *args, context=context)

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        timer = self._timers.pop(id(handle), None)
        if timer is not None and timer in self.waiters:
            del self.waiters[timer]
            run.cancel_timer(timer)

    # The rest of asyncio's interface.

    def get_debug(self) -> bool:
        """A future asks this as it is made. If true, it notes its origin, which only the user's futures need."""
        return roles[sys._getframe(1).f_code.co_filename] == USER

    def set_debug(self, enabled: bool) -> None:
        pass

    def is_running(self) -> bool:
        return True

    def is_closed(self) -> bool:
        return False

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        """Pulumi's launcher silences these. What they could hide is found when the program ends."""

    def get_exception_handler(self) -> Any:
        return self._exception_handler

    def set_exception_handler(self, handler: Any) -> None:
        self._exception_handler = handler

    def set_default_executor(self, executor: Any) -> None:
        pass

    def get_task_factory(self) -> None:
        return None

    def run_until_complete(self, future: Any) -> NoReturn:
        raise RuntimeError("This event loop is already running")

    def _refuse_connection(self, *_args: Any, **_kwargs: Any) -> NoReturn:
        raise UnsupportedError("a connection of asyncio's", "send HTTP requests with `urllib` or `requests`")

    def _refuse_subprocess(self, *_args: Any, **_kwargs: Any) -> NoReturn:
        raise UnsupportedError("a subprocess of asyncio's", "run the command with `subprocess.run`")

    create_connection = create_server = getaddrinfo = sock_connect = _refuse_connection
    subprocess_exec = subprocess_shell = _refuse_subprocess


class Origin(NamedTuple):
    """The line that made a future, in the form that asyncio's `repr` reads."""

    file: str
    line: int
    site: types.Site


class _LocatedFuture(asyncio.Future[Any]):
    def __init__(self, site: types.Site) -> None:
        super().__init__(loop=loop)
        self.site = site


def _origin_of_future() -> list[Origin]:
    site = sites.current_site()
    return [Origin(site.file, site.line, site)]


def site_of_future(future: asyncio.Future[Any]) -> types.Site | None:
    """The user's line that made a future, if one did."""
    if isinstance(future, _LocatedFuture):
        return future.site
    origins: list[Origin] | None = future._source_traceback  # type: ignore[attr-defined]
    return origins[0].site if origins else None


# What is left abstract is for sockets, pipes and signals, and raises `NotImplementedError`.
loop = Loop()  # type: ignore[abstract]

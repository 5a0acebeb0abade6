"""How a turn ends, and whether the program has."""

import atexit
from asyncio import Future
from typing import Any

from wit_world.imports import types

from .core import failures
from .core.loop import loop
from .sdk import unfinished
from .sdk.seams import log
from .stdlib import files

# After this, only the engine's calls to hooks run.
_has_exited = False


def finish_turn() -> types.Progress:
    global _has_exited
    loop.run_ready()
    while not _has_exited and not loop.waiters:
        _has_exited = _exit()
        if not loop.is_busy():
            break
        loop.run_ready()
    return types.Progress.COMPLETE if _has_exited and not loop.waiters else types.Progress.WAITING


def settle_failures() -> None:
    """Reports each exception that nothing can catch any more, since no task is ready and no reply is to come."""
    ended: list[Future[Any]] = [*unfinished.take_failed_futures(), *loop.take_unretrieved_tasks()]
    for future in ended:
        if (error := failures.exception_of(future)) is not None:
            failures.report(error)
    failures.recover_handled()


def _exit() -> bool:
    """Where CPython would exit. Returns false if something is unfinished, which the host then explains."""
    settle_failures()
    failure = failures.first()
    if failure is None and (loop.program_tasks or unfinished.has_any()):
        return False

    atexit._run_exitfuncs()
    files.flush_all()
    if failure is not None:
        # What is still unsent is taken to be blocked by the failure.
        for registration in list(unfinished.registrations_under_way):
            registration.withdraw(failure)
    else:
        log.report_logged_error()
    return True

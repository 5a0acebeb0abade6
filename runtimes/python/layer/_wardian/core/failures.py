"""Turns uncaught exceptions into the host's failures, one for each cause."""

import errno
from asyncio import CancelledError, Future
from typing import Any, NamedTuple

from wit_world.imports import run, types

from .context import NOWHERE
from .tracebacks import Description, causes_of, describe

MAIN = types.Activity(types.TaskKind.MAIN, NOWHERE)


class _Raised(NamedTuple):
    # It is kept alive, since the tables here go by its identity.
    error: BaseException
    description: Description
    activity: types.Activity


# Where each exception left the program's code. A future that is awaited twice loses its exception's traceback.
_raised: dict[int, _Raised] = {}

# The failure of each exception that has been reported. One exception fails every output that depends on it.
_reported: dict[int, tuple[BaseException, int]] = {}

# The host's failures that the program was given as exceptions. The SDK passes on only their text.
_delivered: dict[str, int] = {}

# The failed queries that no uncaught exception has come from so far.
_possibly_handled: set[int] = set()

_first: int | None = None

# What every cancelled future fails with, so that they have one report.
_CANCELLED = CancelledError("a future that an output waits for was cancelled")


def first() -> int | None:
    """The failure that doomed the run, if there is one."""
    return _first


def exception_of(future: Future[Any]) -> BaseException | None:
    """Unlike `Future.exception`, this never raises, and does not count as retrieving the exception."""
    return _CANCELLED if future.cancelled() else future._exception


def note_host_failure(failure: types.Failure, is_query: bool) -> None:
    """Notes a failure that the program is about to get as an exception. Only a query's can be handled."""
    global _first
    _delivered[failure.message] = failure.id
    if is_query:
        _possibly_handled.add(failure.id)
    elif _first is None:
        _first = failure.id


def note_denial(error: BaseException) -> None:
    """Notes an exception that stands for the denial which the host has just reported."""
    # The host answers the first failure after a denial with the denial's own. It reports each denial only once.
    if str(error) not in _delivered:
        note_host_failure(types.Failure(run.fail(str(error), NOWHERE, MAIN), str(error)), is_query=False)


def note_raised(error: BaseException, activity: types.Activity) -> None:
    """Notes that an exception came out of one of the program's tasks or callbacks, in case nothing catches it."""
    if id(error) not in _raised:
        _raised[id(error)] = _Raised(error, describe(error), activity)
    # It may stand for a denial, which the host takes for a failure's cause only in the same turn.
    is_refused = any(isinstance(cause, OSError) and cause.errno == errno.EACCES for cause in causes_of(error))
    if is_refused and activity.kind != types.TaskKind.CALLBACK and _earlier_failure(error) is None:
        _possibly_handled.add(new_failure(error, activity))


def recover_handled() -> None:
    """Tells the host that the program has handled each failed query that caused no uncaught exception."""
    for failure in sorted(_possibly_handled):
        run.recover(failure)
    for message, failure in list(_delivered.items()):
        if failure in _possibly_handled:
            del _delivered[message]
    _possibly_handled.clear()


def report(error: BaseException, activity: types.Activity = MAIN) -> int:
    """Fails the run with an exception that nothing caught, unless its cause has a report already."""
    global _first
    failure = _earlier_failure(error)
    if failure is None:
        failure = new_failure(error, activity)
    _reported[id(error)] = (error, failure)
    _possibly_handled.discard(failure)
    if _first is None:
        _first = failure
    return failure


def new_failure(error: BaseException, activity: types.Activity) -> int:
    """A failure of the exception's own, which the host may yet let pass, as it does for a hook that ignores errors."""
    # The SDK wraps the program's exception as it passes a resource's inputs.
    raised = next((_raised[id(cause)] for cause in causes_of(error) if id(cause) in _raised), None)
    if raised:
        description = raised.description
        activity = raised.activity
    else:
        description = describe(error)
    failure = run.fail(description.message, description.site if description.site.file else activity.site, activity)
    if raised:
        _reported[id(raised.error)] = (raised.error, failure)
    return failure


def _earlier_failure(error: BaseException) -> int | None:
    """The failure that an exception or one of its causes has, or whose text it repeats."""
    for cause in causes_of(error):
        if id(cause) in _reported:
            return _reported[id(cause)][1]
        texts = [argument for argument in cause.args if isinstance(argument, str)]
        for message, failure in _delivered.items():
            if message and any(message in text for text in texts):
                return failure
    return None

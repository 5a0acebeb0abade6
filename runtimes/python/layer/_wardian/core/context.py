"""What the running code is part of. A task inherits this from the code that made it."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple

from wit_world.imports import types

if TYPE_CHECKING:
    from ..sdk.unfinished import Registration

NOWHERE = types.Site("", 0, 0)


class Context(NamedTuple):
    # The user's line that led here, for code that runs with no frame of the user's on the stack.
    site: types.Site = NOWHERE
    # The callback of the user's that this code is part of.
    activity: types.Activity | None = None
    # The engine's call that this code is serving.
    call: int | None = None
    resource: Registration | None = None
    # Whether the result of the invoke that this code makes goes into an output.
    accepts_unknown: bool = False


EMPTY = Context()

variable = ContextVar("wardian", default=EMPTY)
current = variable.get


def run_with[Result](changes: dict[str, Any], body: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
    token = variable.set(current()._replace(**changes))
    try:
        return body(*args, **kwargs)
    finally:
        variable.reset(token)

"""Replaces functions of the SDK."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from ...core import context, sites
from ...core.errors import SandboxError
from ...modules import hooks

type Function = Callable[..., Any]

_required: list[str] = []


def missing_seam(what: str) -> SandboxError:
    message = f"Wardian cannot run this version of `pulumi`, which lacks {what}"
    return SandboxError(
        message, "use a version of `pulumi` from 3.202 on; if it is newer than Wardian, upgrade Wardian"
    )


def require(module: str, patch: Callable[[hooks.Module], object]) -> None:
    """Patches one of the modules without which the SDK cannot be run."""
    _required.append(module)
    hooks.after_import(module, patch)


def require_all() -> None:
    for module in _required:
        if module not in sys.modules:
            raise missing_seam(f"the module `{module}`")


def wrap(owner: object, name: str, wrapper: Function) -> None:
    """Raises if there is no such function, since the run could then not tell whether the program is complete."""
    if not hasattr(owner, name):
        raise missing_seam(f"`{name}`")
    wrap_if_present(owner, name, wrapper)


def wrap_if_present(owner: object, name: str, wrapper: Function) -> None:
    """For a function that only some versions have. `wrapper` takes the original, and then the call's arguments."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def seam(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    is_static = isinstance(vars(owner).get(name), staticmethod)
    setattr(owner, name, staticmethod(seam) if is_static else seam)


def located(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    """The wrapper for a function whose request leaves later, when no frame of the user's is on the stack."""
    return context.run_with({"site": sites.current_site()}, original, *args, **kwargs)

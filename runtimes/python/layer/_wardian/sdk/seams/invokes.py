"""`pulumi.runtime.invoke`: gives each invoke and method call the user's line."""

from collections.abc import Coroutine
from typing import Any

from ...core import context, sites
from ...core.loop import loop
from ...modules import hooks
from . import wrap


def install() -> None:
    wrap.require("pulumi.runtime.invoke", _watch)


def _watch(module: hooks.Module) -> None:
    wrap.wrap(module, "invoke", _plain)
    wrap.wrap_if_present(module, "invoke_async", _awaited)
    for name in ("invoke_output", "call"):
        wrap.wrap_if_present(module, name, _into_output)


def _plain(original: wrap.Function, /, *args: Any, **kwargs: Any) -> Any:
    return context.run_with({"site": sites.current_site(), "accepts_unknown": False}, original, *args, **kwargs)


def _awaited(original: wrap.Function, /, *args: Any, **kwargs: Any) -> Coroutine[Any, Any, Any]:
    changes = {"site": sites.current_site(), "accepts_unknown": False}

    async def invoke() -> Any:
        return await context.run_with(changes, loop.create_task, original(*args, **kwargs))

    return invoke()


def _into_output(original: wrap.Function, /, *args: Any, **kwargs: Any) -> Any:
    return context.run_with({"site": sites.current_site(), "accepts_unknown": True}, original, *args, **kwargs)

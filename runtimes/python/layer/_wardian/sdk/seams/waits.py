"""The SDK's two ways to wait: for a blocking call's result, and for all work at the program's end."""

from collections.abc import Awaitable
from typing import Any

from ...core import sites
from ...core.loop import loop
from ...modules import hooks
from .. import unfinished
from . import wrap


def install() -> None:
    wrap.require("pulumi.runtime.sync_await", lambda module: wrap.wrap(module, "_sync_await", _block))
    wrap.require("pulumi.runtime.stack", _watch_stack)


def _watch_stack(module: hooks.Module) -> None:
    wrap.wrap(module, "wait_for_rpcs", _leave_to_the_layer)
    wrap.wrap_if_present(module.Stack, "output", _note_export)


def _block(_original: wrap.Function, awaitable: Awaitable[Any]) -> Any:
    return loop.block_on_future(awaitable)


async def _leave_to_the_layer(_original: wrap.Function, *_args: object, **_kwargs: object) -> None:
    """An older SDK spins here, and any stops at the first failure. The layer waits for the same futures."""


def _note_export(original: wrap.Function, stack: object, name: str, value: object) -> None:
    unfinished.export_sites[name] = sites.current_site()
    original(stack, name, value)

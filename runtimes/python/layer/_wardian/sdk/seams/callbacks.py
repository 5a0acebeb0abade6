"""`pulumi.runtime._callbacks`: gives each transform and hook the user's line, and keeps what they raise."""

import inspect
from collections.abc import Awaitable
from typing import Any

from wit_world.imports import types

from ...core import context, sites
from ...core.roles import USER, roles
from ...modules import hooks
from ..callbacks import note_thrown
from . import wrap

# The methods of the SDK's server that take a function, and those that take a hook, which has one.
_TAKE_FUNCTIONS = ("register_transform", "do_register_invoke_transform", "register_state_migration")
_TAKE_HOOKS = ("do_register_resource_hook", "do_register_error_hook")

# The callbacks of all the SDK's servers, by their tokens.
_callbacks: dict[str, object] = {}


def install() -> None:
    wrap.require("pulumi.runtime._callbacks", _watch)


def _watch(module: hooks.Module) -> None:
    server = module._CallbackServicer
    wrap.wrap(server, "__init__", _share_callbacks)
    for name in _TAKE_FUNCTIONS:
        wrap.wrap_if_present(server, name, lambda original, self, it: original(self, _Watched(it, is_hook=False)))
    for name in _TAKE_HOOKS:
        wrap.wrap_if_present(server, name, lambda original, self, it: original(self, _Watched(it, is_hook=True)))


def _share_callbacks(original: wrap.Function, server: Any, /, *args: Any) -> None:
    original(server, *args)
    server._callbacks = _callbacks


class _Watched:
    """Stands for a callback, even as a key, since the SDK registers each function once."""

    def __init__(self, callback: Any, is_hook: bool) -> None:
        self._callback = callback
        self._is_hook = is_hook
        body = getattr(callback.callback if is_hook else callback, "__code__", None)
        is_users = body is not None and roles[body.co_filename] == USER
        site = sites.site_in(body.co_filename, body.co_firstlineno) if body and is_users else sites.current_site()
        self._activity = types.Activity(types.TaskKind.CALLBACK, site)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._callback, name)

    def __hash__(self) -> int:
        return hash(self._callback)

    def __eq__(self, other: object) -> bool:
        return bool(self._callback == (other._callback if isinstance(other, _Watched) else other))

    def __call__(self, arguments: object) -> Any:
        # Each call has a task of its own, so this holds until the call ends.
        context.variable.set(context.current()._replace(site=self._activity.site, activity=self._activity))
        try:
            result = self._callback(arguments)
        except BaseException as error:
            note_thrown(error, self._activity, self._is_hook)
            raise
        return self._finish(result) if inspect.isawaitable(result) else result

    async def _finish(self, result: Awaitable[Any]) -> Any:
        try:
            return await result
        except BaseException as error:
            note_thrown(error, self._activity, self._is_hook)
            raise

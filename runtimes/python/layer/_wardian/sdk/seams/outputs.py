"""`pulumi.output`: follows each `apply` of the program, since any may declare resources."""

import inspect
import itertools
import sys
from asyncio import Future, isfuture
from collections.abc import Awaitable, Callable
from typing import Any

from wit_world.imports import run, types, wire

from ...core import context, failures, host, sites
from ...core.roles import PACKAGE, roles
from ...modules import hooks
from .. import secret_names, unfinished
from ..outputs import futures_of, settled_part, settled_value, value_future
from . import wrap
from .config import plain_settings

# How many of an output's resources are searched for the one that has it as a property.
MAX_OWNERS = 8


def install() -> None:
    wrap.require("pulumi.output", _watch)


def _watch(module: hooks.Module) -> None:
    output = getattr(module, "Output", None)
    if output is None or not hasattr(output, "apply"):
        raise wrap.missing_seam("`Output.apply`")
    original = output.apply
    original_future = output.future

    def apply(self: object, func: Callable[[Any], Any], run_with_unknowns: bool = False) -> Any:
        # A library's function may lead back to the program that passes it.
        is_programs = _is_programs(sys._getframe(1).f_code) or _is_programs(_code_of(func))
        if is_programs and not run_with_unknowns:
            return _Apply(self, func).start(original)
        return original(self, _located(_opening(self, func) if is_programs else func), run_with_unknowns)

    def future(self: object, *args: object, **kwargs: object) -> Any:
        value = original_future(self, *args, **kwargs)
        if not _is_programs(sys._getframe(1).f_code):
            return value
        if not isfuture(value):
            return _open_when_ready(self, value)
        value.add_done_callback(lambda _: _note_opened(self))
        return value

    output.apply = apply
    output.future = future
    wrap.wrap_if_present(output, "secret", _conceal)
    wrap.wrap_if_present(output, "unsecret", _reveal)
    wrap.wrap_if_present(module, "deferred_output", _watch_deferred)


def _note_opened(output: object) -> None:
    """The program is getting this output's value, which may be a secret."""
    if settled_part(output, "is_secret"):
        secret_names.note_secret_opened()


def _opening(output: object, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def call(value: object) -> Any:
        _note_opened(output)
        return function(value)

    return call


async def _open_when_ready(output: object, awaitable: Awaitable[Any]) -> Any:
    value = await awaitable
    _note_opened(output)
    return value


def _located(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Gives the user's line to what a library's callback raises, such as the `KeyError` of `output["absent"]`."""
    site = sites.current_site()

    def call(value: object) -> Any:
        try:
            return function(value)
        except Exception as error:
            failures.note_raised(error, types.Activity(types.TaskKind.MAIN, site))
            raise

    return call


def _code_of(function: object) -> Any:
    return function.__code__ if inspect.isfunction(function) or inspect.ismethod(function) else None


def _is_programs(body: Any) -> bool:
    return body is not None and roles[body.co_filename] >= PACKAGE


class _Apply:
    def __init__(self, source: object, callback: Callable[[Any], Any]) -> None:
        self._source = source
        self._callback = callback
        self._has_run = False
        self._activity = types.Activity(types.TaskKind.THEN, sites.current_site())

    def start(self, original: wrap.Function) -> Any:
        changes = {"site": self._activity.site, "activity": self._activity, "resource": None, "accepts_unknown": False}
        result = context.run_with(changes, original, self._source, self._run)
        future = value_future(result)
        unfinished.applies[future] = (self._activity, self._callback)
        future.add_done_callback(self._end)
        return result

    def _run(self, value: object) -> Any:
        self._has_run = True
        _note_opened(self._source)
        sites.mark_position()
        try:
            result = self._callback(value)
        except BaseException as error:
            failures.note_raised(error, self._activity)
            raise
        return self._finish(result) if inspect.iscoroutine(result) else result

    async def _finish(self, result: Awaitable[Any]) -> Any:
        try:
            return await result
        except BaseException as error:
            failures.note_raised(error, self._activity)
            raise

    def _end(self, future: Future[Any]) -> None:
        del unfinished.applies[future]
        if not self._has_run and failures.exception_of(future) is None:
            run.skipped(self._activity, types.Gap_Unknown(_origin_of(self._source)))


def _origin_of(output: object) -> types.UnknownSource | None:
    """The resource and the property that an output is, if it is one."""
    for resource in itertools.islice(settled_part(output, "resources") or (), MAX_OWNERS):
        entity = unfinished.entity_of(resource)
        for name, value in vars(resource).items():
            if value is output and entity is not None:
                return types.UnknownSource(entity, name)
    return None


def _conceal(original: wrap.Function, val: object) -> Any:
    # The frames between are this function's and the seam's.
    if isinstance(val, str) and val not in plain_settings and _is_programs(sys._getframe(2).f_code):
        # The `depends` mark lets the program send back in the clear a copy that the engine gave it in the clear.
        run.conceal([types.Node_Depends([]), types.Node_Text(host.plain_text(val))])
    return original(val)


def _reveal(original: wrap.Function, val: object) -> Any:
    def reveal(future: Future[Any]) -> None:
        if failures.exception_of(future) is None:
            wire.reveal(secret_names.texts_in(settled_value(val)))

    value_future(val).add_done_callback(reveal)
    return original(val)


def _watch_deferred(original: wrap.Function) -> tuple[Any, Callable[[Any], None]]:
    output, resolve_output = original()
    futures = futures_of(output)

    def resolve(o: Any) -> None:
        resolve_output(o)
        for future in futures:
            unfinished.deferreds.pop(future, None)
            unfinished.followers[future] = value_future(o)

    for future in futures:
        if not future.done():
            unfinished.deferreds[future] = (sites.current_site(), resolve)
    return output, resolve

"""`pulumi.runtime.resource` and `pulumi.runtime.rpc`: tells the host of each resource as soon as it is constructed."""

import functools
import itertools
import sys
from asyncio import Future
from collections.abc import Callable
from typing import Any

from wit_world.imports import resources, types, wire

from ...core import context, failures, host, sites
from ...core.loop import loop
from ...modules import hooks
from ...modules.generated.packages import register_classes
from .. import secret_names, unfinished
from ..requests import STACK_TYPE
from ..unfinished import Registration
from . import wrap

_serial_numbers = itertools.count()


def install() -> None:
    wrap.require("pulumi.runtime.resource", _watch)
    wrap.require("pulumi.runtime.rpc", _watch_rpc)
    wrap.require("pulumi.resource", _order_sets)


def _watch(module: hooks.Module) -> None:
    wrap.wrap(module, "register_resource", functools.partial(_declare, 4))
    wrap.wrap(module, "read_resource", functools.partial(_declare, 1))
    wrap.wrap(module, "register_resource_outputs", _register_outputs)
    for name in ("exists_resource", "get_resource", "register_resource_hook", "register_error_hook"):
        wrap.wrap_if_present(module, name, wrap.located)
    # The SDK reads the source of each frame for these. The host has the user's line, and drops them.
    wrap.wrap_if_present(module, "_get_stack_trace", lambda _: module.source_pb2.StackTrace())
    wrap.wrap_if_present(module, "_get_source_position", lambda *_: None)


def _watch_rpc(rpc: hooks.Module) -> None:
    wrap.wrap(rpc, "transfer_properties", _transfer_properties)
    for name in ("get_resource_module", "get_resource_package"):
        wrap.wrap(rpc, name, _with_classes)


def _order_sets(module: hooks.Module) -> None:
    """The SDK walks sets of resources. By address their order would depend on what is cached, and a replay would differ."""
    numbers: dict[int, int] = {}

    def serial_number(resource: object) -> int:
        return numbers[id(resource)]

    def new(cls: type, *_args: object, **_kwargs: object) -> object:
        resource: object = object.__new__(cls)
        numbers[id(resource)] = next(_serial_numbers)
        return resource

    module.Resource.__new__ = staticmethod(new)
    module.Resource.__hash__ = serial_number


def _declare(options_index: int, original: wrap.Function, resource: Any, type_: str, name: str, *rest: Any) -> None:
    """`options_index` is the place of the options in `rest`."""
    options: Any = rest[options_index] if len(rest) > options_index else None
    if not isinstance(type_, str) or not hasattr(options, "parent"):
        raise wrap.missing_seam("the usual arguments of `register_resource`")
    if type_ == STACK_TYPE and options.parent is None:
        context.run_with({"resource": None}, original, resource, type_, name, *rest)
        return

    registration = Registration(_site_of_construction(resource))
    secret_names.excuse_chance_matches([name, options.import_, options.id], registration.site)
    plain_type = host.plain_text(type_)
    plain_name = host.plain_text(name)
    before = dict(vars(resource))
    context.run_with({"site": registration.site, "resource": registration}, original, resource, type_, name, *rest)
    registration.outputs = [value for key, value in vars(resource).items() if before.get(key) is not value]
    registration.task = loop.newest_task
    registration.task.add_done_callback(functools.partial(_end, registration))

    registration.draft = wire.declare(
        plain_type, plain_name, types.Origin(registration.site, 0, context.current().call)
    )
    # Otherwise the program's exit would drop the draft, before a failure could withdraw it.
    vars(registration.draft)["finalizer"].atexit = False
    registration.entity = registration.draft.id()
    if (parent := unfinished.entity_of(options.parent)) is not None:
        resources.attach(registration.entity, parent)
    unfinished.entities[id(resource)] = (resource, registration.entity)
    unfinished.registrations_under_way[registration] = None


def _site_of_construction(resource: object) -> types.Site:
    """The line that calls the class. The frames inside it are the `super().__init__` calls of the user's own classes."""
    for frame in sites.user_frames(sys._getframe(1)):
        body = frame.f_code
        if not body.co_argcount or frame.f_locals.get(body.co_varnames[0]) is not resource:
            return sites.site_of(frame)
    return context.current().site


def _error_of(task: Future[Any]) -> BaseException | None:
    """The task of a request returns its result and its exception as a pair."""
    return failures.exception_of(task) or task.result()[1]


def _end(registration: Registration, task: Future[Any]) -> None:
    del unfinished.registrations_under_way[registration]
    if (error := _error_of(task)) is not None:
        registration.withdraw(failures.report(error, types.Activity(types.TaskKind.RELAY, registration.site)))


def _register_outputs(original: wrap.Function, resource: object, outputs: object) -> None:
    site = sites.current_site()
    context.run_with({"site": site}, original, resource, outputs)
    unfinished.output_tasks[loop.newest_task] = site
    loop.newest_task.add_done_callback(_end_outputs)


def _end_outputs(task: Future[Any]) -> None:
    site = unfinished.output_tasks.pop(task)
    if (error := _error_of(task)) is not None:
        failures.report(error, types.Activity(types.TaskKind.RELAY, site))


def _transfer_properties(original: wrap.Function, /, *args: Any) -> dict[str, Callable[..., None]]:
    """An older SDK does not read that a step was skipped, and would run each `apply` on `None`."""
    resolvers: dict[str, Callable[..., None]] = original(*args)
    registration = context.current().resource
    if registration is None:
        return resolvers

    def resolve(resolver: Callable[..., None], value: object, is_known: bool, *rest: object) -> None:
        resolver(value, is_known and not (registration.is_unknown and value is None), *rest)

    return {name: functools.partial(resolve, resolver) for name, resolver in resolvers.items()}


def _with_classes(original: wrap.Function, /, *args: Any) -> Any:
    register_classes()
    return original(*args)

"""What the SDK's own modules import. Any other code gets the real `grpc` and `google.protobuf`."""

import builtins
import functools
import importlib.machinery
import importlib.util
import sys
from collections.abc import Sequence
from typing import Any

from ..modules import hooks
from ..modules.generated.packages import run_deferring_stars
from ..protobuf.package import google
from .grpc import grpc

_STAND_INS = {"google": google, "grpc": grpc}

# `import pulumi` loads these, and few programs use them.
_LAZY = ("pulumi.automation", "pulumi.dynamic", "pulumi.policy")

# These set up OpenTelemetry, which has nowhere to send its spans.
_TRACING = ("pulumi.runtime._context", "pulumi.runtime._instrumentation")


def install() -> None:
    hooks.presets["pulumi"] = {"__builtins__": vars(builtins) | {"__import__": _import}}
    for name in _LAZY:
        hooks.redirections[name] = functools.partial(_lazy_spec, name)
    hooks.replacements["pulumi.runtime.proto"] = run_deferring_stars
    for name in _TRACING:
        hooks.replacements[name] = lambda module: module.__dict__.update(wrap_with_context=lambda function: function)


def _import(name: str, names: Any = None, local: Any = None, wanted: Sequence[str] = (), level: int = 0) -> object:
    package, *path = name.split(".")
    if level > 0 or package not in _STAND_INS:
        return builtins.__import__(name, names, local, wanted, level)
    try:
        module = functools.reduce(getattr, path, _STAND_INS[package])
    except AttributeError:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name) from None
    return module if wanted else _STAND_INS[package]


def _lazy_spec(name: str) -> importlib.machinery.ModuleSpec | None:
    spec = importlib.machinery.PathFinder.find_spec(name, sys.modules["pulumi"].__path__)
    if spec is not None and spec.loader is not None:
        spec.loader = importlib.util.LazyLoader(spec.loader)
    return spec

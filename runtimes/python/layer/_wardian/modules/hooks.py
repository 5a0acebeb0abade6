"""The changes that the layer makes to modules as they are imported."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A module's attributes are whatever its version has.
type Module = Any

_patches: dict[str, Callable[[Module], object]] = {}

# Each gives the spec to use for a module, in the place of the one on `sys.path`.
redirections: dict[str, Callable[[], ModuleSpec | None]] = {}

# Each fills a module in the place of its own code.
replacements: dict[str, Callable[[Module], object]] = {}

# The names that a module has before its code runs, by the name of its top-level package.
presets: dict[str, dict[str, object]] = {}


def after_import(name: str, patch: Callable[[Module], object]) -> None:
    """The patch is applied before any other module can take a name from this one."""
    _patches[name] = patch
    if name in sys.modules:
        patch(sys.modules[name])


def run_hooked(module: ModuleType, run: Callable[[ModuleType], object]) -> None:
    name = module.__name__
    vars(module).update(presets.get(name.partition(".")[0], ()))
    replacements.get(name, run)(module)
    if name in _patches:
        _patches[name](module)


class Redirector:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return redirections[name]() if name in redirections else None

"""Popular packages whose native code has a substitute."""

import importlib.machinery
import sys
from types import ModuleType

from wit_world.imports import run, types

from ..core import host
from . import hooks
from .finder import Finder

# pydantic works only with the one version of its core that is linked into the runtime. So the runtime brings both.
_PYDANTIC = f"{host.RUNTIME}lib/pydantic"
_PYDANTIC_PACKAGES = ("annotated_types", "pydantic", "pydantic_core", "typing_extensions", "typing_inspection")

# The name under which componentize-py has linked the core.
_CORE = "pydantic_core._pydantic_core"
_CORE_LIBRARY = "/2/_pydantic_core.cpython-314-wasm32-wasi.so"


def install() -> None:
    hooks.after_import("yaml", _alias_libyaml)
    if host.setting("pydantic"):
        finder = Finder(_PYDANTIC)
        for name in _PYDANTIC_PACKAGES:
            hooks.redirections[name] = lambda name=name: finder.find_spec(name)  # type: ignore[misc]
        hooks.redirections[_CORE] = _core_spec
        hooks.after_import("pydantic", _say_version)


def _alias_libyaml(yaml: hooks.Module) -> None:
    for name in ("BaseLoader", "SafeLoader", "FullLoader", "UnsafeLoader", "Loader", "SafeDumper", "Dumper"):
        if hasattr(yaml, name):
            setattr(yaml, f"C{name}", getattr(yaml, name))


def _core_spec() -> importlib.machinery.ModuleSpec:
    loader = importlib.machinery.ExtensionFileLoader(_CORE, _CORE_LIBRARY)
    return importlib.machinery.ModuleSpec(_CORE, loader, origin=_CORE_LIBRARY)


def _say_version(_pydantic: ModuleType) -> None:
    installed = host.setting("pydantic")
    used = sys.modules["pydantic.version"].VERSION
    if used != installed:
        notice = f"the sandbox runs its own pydantic {used} in the place of the project's {installed}"
        run.log(types.Severity.INFO, notice, None)

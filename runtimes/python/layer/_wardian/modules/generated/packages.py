"""A generated package's `__init__.py`, whose imports are put off until their names are asked for."""

import functools
import importlib
import os
import re
from collections.abc import Callable, Iterator
from types import ModuleType

from wit_world.imports import code

from ..bytecode import compile_source, read_source
from .text import STAR_IMPORT, exports_of

_SUBPACKAGE = rb"(?m)^    (\w+) = _utilities\.lazy_import\('([\w.]+)'\)$"
_OUTPUTS = b"\nfrom . import outputs\n"

# The modules whose names have nothing to do with their own.
_OF_TYPES = ("_enums", "_inputs")

# The calls that tell the SDK which class has which type token. Only a reference to a resource needs them.
_registrations: list[Callable[[], object]] = []


def register_classes() -> None:
    while _registrations:
        _registrations.pop(0)()


def _register_later(register: Callable[..., object], **tables: str) -> None:
    _registrations.append(functools.partial(register, **tables))


def prepare(source: bytes) -> tuple[bytes, tuple[list[str], dict[str, str]]]:
    """Returns the code that is left, with the same lines, and the arguments of a `Deferrer`."""
    if b"\n# Export this package's modules as members:\n" not in source and b"\n# Make subpackages" not in source:
        return source, ([], {})
    starred = [name.decode() for name in re.findall(STAR_IMPORT, source)]
    submodules = {name.decode(): full.decode() for name, full in re.findall(_SUBPACKAGE, source)}
    if _OUTPUTS in source:
        submodules["outputs"] = ".outputs"
    source = re.sub(STAR_IMPORT, b"", source)
    source = re.sub(_SUBPACKAGE, b"    pass", source)
    source = source.replace(_OUTPUTS, b"\n\n")
    source = source.replace(b"\n_utilities.register(\n", b"\n__register_later__(_utilities.register,\n")
    return source, (starred, submodules)


def run_deferring_stars(package: ModuleType) -> None:
    """Runs the `__init__.py` of another package that only gathers its modules' names."""
    path = package.__file__ or ""
    source = read_source(path)
    Deferrer(package, [name.decode() for name in re.findall(STAR_IMPORT, source)], {}).install()
    exec(compile_source(re.sub(STAR_IMPORT, b"", source), path), vars(package))


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing the module `get_ami` must not put it in the place of its function.
        if not isinstance(value, ModuleType) or not vars(self)["__is_shadowed__"](name):
            super().__setattr__(name, value)


class Deferrer:
    def __init__(self, package: ModuleType, starred: list[str], submodules: dict[str, str]) -> None:
        self._package = package
        self._folder = os.path.dirname(os.path.abspath(package.__file__ or ""))
        # The last import wins.
        self._starred = starred[::-1]
        self._submodules = submodules

    def install(self) -> None:
        if self._starred or self._submodules:
            hooks = {"__getattr__": self._get, "__dir__": self._list, "__is_shadowed__": self._is_shadowed}
            vars(self._package).update(hooks, __register_later__=_register_later)
            self._package.__class__ = _Package

    def _import(self, name: str) -> ModuleType:
        return importlib.import_module(name, self._package.__name__)

    def _exports(self, module: str) -> frozenset[str]:
        listed = exports_of(f"{self._folder}/{module}.py")
        if listed is not None:
            return listed
        loaded = self._import(f".{module}")
        return frozenset(getattr(loaded, "__all__", None) or (name for name in vars(loaded) if name[0] != "_"))

    def _is_shadowed(self, name: str) -> bool:
        return name in self._starred and name not in self._submodules and name in self._exports(name)

    def _likely_sources(self, name: str) -> Iterator[str]:
        """`Vpc` and `VpcArgs` are in `vpc`, and `GetVpcResult` is in `get_vpc`."""
        letters = name.replace("_", "").lower()
        for module in self._starred:
            if module.replace("_", "").lower() in letters or (module in _OF_TYPES and name[0].isupper()):
                yield module

    def _get(self, name: str) -> object:
        if name == "__all__":
            return [name for name in self._list() if name[0] != "_"]
        value = self._find(name)
        vars(self._package)[name] = value
        return value

    def _find(self, name: str) -> object:
        if name in self._submodules:
            return self._import(self._submodules[name])
        if name and not name.startswith("_"):
            for module in self._likely_sources(name):
                if name in self._exports(module):
                    return getattr(self._import(f".{module}"), name)
        if name in self._starred or code.find(f"{self._folder}/{name}.py"):
            return self._import(f".{name}")
        if not name.startswith("_"):
            for module in self._starred:
                if name in self._exports(module):
                    return getattr(self._import(f".{module}"), name)
        package = self._package
        raise AttributeError(f"module {package.__name__!r} has no attribute {name!r}", name=name, obj=package)

    def _list(self) -> list[str]:
        exported = (name for module in self._starred for name in self._exports(module))
        return sorted({*vars(self._package), *self._submodules, *self._starred, *exported})

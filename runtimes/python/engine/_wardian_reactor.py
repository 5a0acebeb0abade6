"""The component's exports. They load the layer from the runtime's folder, and hand each call to it."""

import importlib
import marshal
import sys
import traceback
from importlib.machinery import ModuleSpec
from types import ModuleType

import _wardian_stdlib
from wit_world import exports

# The bindings exist only at build time, so the snapshot holds all that the layer uses.
from wit_world.imports import code, environment, interpreter, resources, run, types, wire  # noqa: F401

LIBRARY = "/.wardian/lib"
LAYER = "_wardian"


class LayerImporter:
    """Imports the package `_wardian`, through the host's cache of bytecode."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != LAYER:
            return None
        stem = f"{LIBRARY}/{name.replace('.', '/')}"
        is_package = code.find(stem) is not None
        origin = f"{stem}/__init__.py" if is_package else f"{stem}.py"
        return ModuleSpec(name, self, origin=origin, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__spec__ and module.__spec__.origin)
        key = f"layer {path} {code.digest(path)}"
        bytecode = code.load_cached(key)
        if bytecode is None:
            source = code.read(path)
            if source is None:
                raise ImportError(f"the runtime's folder lacks {path}; install Wardian again")
            bytecode = marshal.dumps(compile(source, path, "exec", dont_inherit=True))
            code.store_cached(key, bytecode)
        exec(marshal.loads(bytecode), vars(module))


def call_layer[Result](_returns: type[Result], function: str, *arguments: object) -> Result:
    """An exception that leaves an export traps, so the host is told of it first."""
    try:
        result: Result = getattr(importlib.import_module(f"{LAYER}.boot"), function)(*arguments)
        return result
    except BaseException as error:
        run.crashing("".join(traceback.format_exception(error, limit=-8)), types.Site("", 0, 0), None)
        raise


class Reactor(exports.Reactor):
    def start(self) -> types.Progress:
        _wardian_stdlib.read = code.read
        sys.path[:] = [_wardian_stdlib.FOLDER]
        sys.meta_path.insert(0, LayerImporter())
        return call_layer(types.Progress, "start")

    def deliver(self, events: list[types.Event]) -> types.Progress:
        return call_layer(types.Progress, "deliver", events)

    def inspect(self, stalled: bool) -> types.Snapshot:
        return call_layer(types.Snapshot, "inspect")

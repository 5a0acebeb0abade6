"""Imports the standard library from the bytecode in the runtime's folder."""

import marshal
import sys
from _frozen_importlib import ModuleSpec
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FOLDER = "/.wardian/lib/stdlib"

# The path of each module's source, which does not exist. Its bytecode is at the same path, with `.pyc` for `.py`.
paths: dict[str, str] = {}

read: Callable[[str], bytes | None]

# The layer sets this to the function that finds the line which is making a future.
find_origin: Callable[[], Any] = list


def origin_of_future(*_arguments: Any, **_options: Any) -> Any:
    return find_origin()


class StdlibImporter:
    """The finder for `FOLDER` and for its packages, and the loader of what it finds."""

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        path = paths.get(name)
        if path is None:
            return None
        spec = ModuleSpec(name, self, origin=path)  # type: ignore[arg-type]
        spec.has_location = True
        if path.endswith("/__init__.py"):
            spec.submodule_search_locations = [FOLDER]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        bytecode = read(f"{module.__file__}c")
        if bytecode is None:
            raise ImportError(f"the runtime's folder lacks {module.__file__}c; install Wardian again")
        # A program sees the project's own interpreter. These modules choose their parts by the real one.
        platform = sys.platform
        executable = sys.executable
        sys.platform = "wasi"
        sys.executable = f"{FOLDER}/python"
        try:
            exec(marshal.loads(bytecode), vars(module))
        finally:
            sys.platform = platform
            sys.executable = executable


IMPORTER: Any = StdlibImporter()


def install(exported: dict[str, str], reader: Callable[[str], bytes | None]) -> None:
    global read
    read = reader
    paths.update(exported)
    sys.path.insert(0, FOLDER)
    sys.path_importer_cache[FOLDER] = IMPORTER

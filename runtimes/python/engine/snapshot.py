"""The module that componentize-py runs. It runs once, at build time, and the component starts in the state it leaves."""

import _imp
import gc
import importlib.machinery
import marshal
import os
import sys

import _wardian_stdlib

# componentize-py mounts the folders of its `--python-path` options at these places.
SOURCE = "/0"
OUTPUT = "/1"
ORIGINAL = "/python"

STDLIB = _wardian_stdlib.FOLDER

# Packages that need a terminal, a display or an installer, and the interpreter's own tests.
LEFT_OUT = {"curses", "ensurepip", "idlelib", "pydoc_data", "test", "tkinter", "turtledemo", "venv"}

# Pulumi's launcher has imported these before a program starts, so no file of the program can stand in for one.
PRELOADED = """
    abc argparse array ast asyncio atexit base64 binascii bisect calendar collections.abc concurrent.futures.thread
    contextlib contextvars copy copyreg csv dataclasses datetime dis email.message email.parser encodings.ascii
    encodings.idna encodings.latin_1 encodings.utf_8_sig enum fnmatch functools gettext hashlib heapq http
    importlib.abc importlib.machinery importlib.metadata importlib.metadata._adapters importlib.resources
    importlib.util inspect io ipaddress itertools json keyword linecache locale logging math numbers operator pathlib
    pickle pkgutil platform queue random re runpy selectors shutil signal socket string struct subprocess tempfile
    textwrap threading time tokenize traceback types typing unicodedata urllib.parse uuid warnings weakref zipfile zlib
"""


def compile_file(path: str, name: str) -> bytes:
    with open(path, "rb") as file:
        return marshal.dumps(compile(file.read(), name, "exec", dont_inherit=True))


def export_stdlib() -> dict[str, str]:
    """Writes the standard library's bytecode, since its folder exists only now. Returns each module's source path."""
    paths = {}
    for folder, subfolders, files in os.walk(ORIGINAL):
        subfolders[:] = [name for name in subfolders if name.isidentifier() and name not in LEFT_OUT]
        for name in subfolders:
            os.mkdir(f"{OUTPUT}{folder.removeprefix(ORIGINAL)}/{name}")
        for file in files:
            if not file.endswith(".py"):
                continue
            relative = f"{folder}/{file}".removeprefix(f"{ORIGINAL}/")
            name = relative.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            paths[name] = f"{STDLIB}/{relative}"
            with open(f"{OUTPUT}/{relative}c", "wb") as bytecode:
                bytecode.write(compile_file(f"{folder}/{file}", paths[name]))
    return paths


def read_exported(path: str) -> bytes:
    with open(OUTPUT + path.removeprefix(STDLIB), "rb") as file:
        return file.read()


def move_modules() -> None:
    """Gives the modules that were imported from `ORIGINAL` the paths that the others have."""
    for name in _wardian_stdlib.paths.keys() & sys.modules.keys():
        module = sys.modules[name]
        module.__file__ = _wardian_stdlib.paths[name]
        if hasattr(module, "__path__"):
            module.__path__ = [STDLIB]


def move_functions(folder: str, destination: str) -> None:
    """Gives the code from a folder that exists only now a path below `/.wardian`, as all the runtime's code has."""
    for function in gc.get_objects():
        if type(function) is type(move_functions) and function.__code__.co_filename.startswith(f"{folder}/"):
            path = destination + function.__code__.co_filename.removeprefix(folder)
            _imp._fix_co_filename(function.__code__, path)  # type: ignore[attr-defined]


def forget_sources() -> None:
    """A traceback would ask a module's loader for its source, which is in a folder that exists only now."""
    for module in sys.modules.values():
        spec = getattr(module, "__spec__", None)
        if spec is not None and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            module.__loader__ = spec.loader = None


def preload() -> None:
    import traceback

    # A future that is made in debug mode calls whatever had this name when `_asyncio` was imported.
    extract_stack = traceback.extract_stack
    traceback.extract_stack = _wardian_stdlib.origin_of_future
    importlib.import_module("asyncio")
    traceback.extract_stack = extract_stack
    for name in PRELOADED.split():
        importlib.import_module(name)


with open(f"{ORIGINAL}/LICENSE.txt", "rb") as original, open(f"{OUTPUT}/LICENSE.txt", "wb") as copy:
    copy.write(original.read())
_wardian_stdlib.install(export_stdlib(), read_exported)
move_modules()
preload()

from _wardian_reactor import Reactor  # noqa: F401

move_functions(ORIGINAL, STDLIB)
move_functions(SOURCE, "/.wardian")
forget_sources()

# Otherwise the first collection would write to every page of the snapshot.
gc.collect()
gc.freeze()

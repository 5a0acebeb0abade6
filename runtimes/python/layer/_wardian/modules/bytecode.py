"""Compiles source files, through the host's cache. Nothing here is on a recording's tape."""

import marshal
from collections.abc import Callable
from types import CodeType
from typing import Any, NoReturn

from wit_world.imports import code


def digest_of(path: str) -> str:
    digest = code.digest(path)
    if digest is None:
        _refuse(path)
    return digest


def read_source(path: str) -> bytes:
    source = code.read(path)
    if source is None:
        _refuse(path)
    return source


def _refuse(path: str) -> NoReturn:
    # If the program may not read the file, this gives the denial.
    open(path, "rb").close()
    raise ImportError(f"{path} cannot be read", path=path)


def cached[Result](key: str, make: Callable[[], Result]) -> Result:
    """`key` must name all that the result depends on."""
    stored = code.load_cached(key)
    if stored is None:
        made: Any = make()
        stored = marshal.dumps(made)
        code.store_cached(key, stored)
    # A set comes out in another order than it went in with, and a run must not depend on what is cached.
    found: Result = marshal.loads(stored)
    return found


def compile_source(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)

"""`pulumi.dynamic`. The project's own interpreter runs the pickled provider, and cannot run the sandbox's bytecode."""

import ast
import importlib.util
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from wit_world.imports import code

from ...core import host
from ...core.errors import UnsupportedError
from ...modules import hooks
from . import wrap

# The expression that makes a function's code again, from the statement that holds it.
_RECOMPILE = """[
    body for body in (lambda walk: walk(walk, compile("\\n" * lines + source, path, "exec")))(
        lambda walk, body: [body] + [
            inner for part in body.co_consts if isinstance(part, type(body)) for inner in walk(walk, part)
        ]
    ) if (body.co_name, body.co_firstlineno) == (name, line)
][index]"""

# What Python 3.14 puts in a class for its own use.
_INTERPRETERS_OWN = ("__annotate_func__", "__annotations_cache__", "__classdictcell__")
_SINCE_3_13 = ("__firstlineno__", "__static_attributes__")


def install() -> None:
    if host.minor_version != sys.version_info.minor:
        hooks.after_import("pulumi.dynamic.dynamic", lambda module: wrap.wrap(module, "serialize_provider", _portable))


def _portable(original: wrap.Function, provider: object) -> Any:
    dill: hooks.Module = sys.modules["dill._dill"]
    pickle: hooks.Module = sys.modules["pickle"]
    protocol = pickle.DEFAULT_PROTOCOL
    save_code = dill.Pickler.dispatch[CodeType]
    get_typedict = dill._get_typedict_type

    def typedict(cls: type, *args: Any) -> Any:
        entries, *rest = get_typedict(cls, *args)
        left_out = _INTERPRETERS_OWN + (_SINCE_3_13 if host.minor_version < 13 else ())
        entries = {name: value for name, value in entries.items() if name not in left_out}
        if cls.__annotations__:
            entries["__annotations__"] = cls.__annotations__
        return entries, *rest

    pickle.DEFAULT_PROTOCOL = 4 if host.minor_version < 14 else protocol
    dill.Pickler.dispatch[CodeType] = _save_as_source
    dill._get_typedict_type = typedict
    try:
        return original(provider)
    finally:
        pickle.DEFAULT_PROTOCOL = protocol
        dill.Pickler.dispatch[CodeType] = save_code
        dill._get_typedict_type = get_typedict


def _walk(body: CodeType) -> Iterator[CodeType]:
    yield body
    for part in body.co_consts:
        if isinstance(part, CodeType):
            yield from _walk(part)


def _save_as_source(pickler: Any, body: CodeType) -> None:
    """dill pickles by value what `__main__` or a function defines, and all else by name."""
    path = body.co_filename
    stored = code.read(path) if path.startswith("/") and not path.startswith(host.RUNTIME) else None
    if stored is None:
        what = f"pickling the generated function `{body.co_qualname}` for Python 3.{host.minor_version}"
        raise UnsupportedError(what, "define its class in a module of its own, and import that")
    text = importlib.util.decode_source(stored)
    statement = next(it for it in ast.parse(text).body if (it.end_lineno or 0) >= body.co_firstlineno)
    first = min(it.lineno for it in [statement, *getattr(statement, "decorator_list", ())])
    source = "\n".join(text.split("\n")[first - 1 : statement.end_lineno])
    compiled = compile("\n" * (first - 1) + source, path, "exec", dont_inherit=True)
    alike = [it for it in _walk(compiled) if (it.co_name, it.co_firstlineno) == (body.co_name, body.co_firstlineno)]
    index = next((index for index, it in enumerate(alike) if list(it.co_positions()) == list(body.co_positions())), 0)
    names = {
        "index": index,
        "line": body.co_firstlineno,
        "lines": first - 1,
        "name": body.co_name,
        # The path of a checkout must not decide whether a resource has changed.
        "path": path.removeprefix(f"{host.source_root}/"),
        "source": source,
    }
    pickler.save_reduce(eval, (_RECOMPILE, names), obj=body)

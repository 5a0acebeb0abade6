"""A generated module, which takes only the types that it names, and makes its own types when they are asked for."""

import functools
import importlib
import os
import re
from types import CodeType, ModuleType

from ..bytecode import cached, compile_source, read_source
from .text import STAR_IMPORT, exports_of, listed_names, words_in

_OF_TYPES = ("_enums.py", "_inputs.py", "outputs.py")

# The start of a class, with its decorators or its condition.
_DEFINITION = rb"\n\n(?=@|class |if not MYPY:)"
_RESOURCE_CLASS = rb"\nclass \w+\(pulumi\.CustomResource\):"
_CLASS_NAME = rb"(?m)^ *class (\w+)"

# A definition's first byte, the byte after its last, and the number of lines before it.
type Extent = tuple[int, int, int]


def prepare(source: bytes, path: str) -> tuple[bytes, tuple[list[str], frozenset[str], dict[str, Extent]]]:
    """Returns the code that runs at once, with the same lines, and the last arguments of a `Deferrer`."""
    listed = listed_names(source)
    # Without `__all__`, a star import from this module would pass on what it has itself imported.
    if listed is None:
        return source, ([], frozenset(), {})
    extents = _definitions(source, listed[1]) if os.path.basename(path) in _OF_TYPES else {}
    if extents and extents.keys() >= set(listed[0]):
        source = source[: min(extents.values())[0]]
    else:
        extents = {}
    starred = [name.decode() for name in re.findall(STAR_IMPORT, source)]
    words = frozenset() if extents else _words_evaluated(source)
    return re.sub(STAR_IMPORT, b"", source), (starred, words, extents)


def _words_evaluated(source: bytes) -> frozenset[str]:
    """A resource's class names a `TypedDict` for each of its inputs, in annotations that only a type checker reads."""
    found = re.search(_RESOURCE_CLASS, source)
    start = found.start() if found else len(source)
    return words_in(source[:start]) | {word for word in words_in(source[start:]) if not word.endswith("ArgsDict")}


def _definitions(source: bytes, offset: int) -> dict[str, Extent]:
    starts = [match.end() for match in re.compile(_DEFINITION).finditer(source, offset)]
    if not starts:
        return {}
    extents = {}
    start = starts[0]
    lines = source.count(b"\n", 0, start)
    for end in [*starts[1:], len(source)]:
        # What looks like a start may be inside a docstring.
        if source.count(b'"""', start, end) % 2 == 1:
            continue
        if named := re.compile(_CLASS_NAME).search(source, start, end):
            extents[named[1].decode()] = (start, end, lines)
        lines += source.count(b"\n", start, end)
        start = end
    return extents


def _shifted(body: CodeType, lines: int) -> CodeType:
    constants = tuple(_shifted(it, lines) if isinstance(it, CodeType) else it for it in body.co_consts)
    return body.replace(co_firstlineno=body.co_firstlineno + lines, co_consts=constants)


# Only a run with an empty cache reads a module's source, and it then reads the same few again and again.
_source_of = functools.lru_cache(maxsize=8)(read_source)


class Deferrer:
    def __init__(
        self, module: ModuleType, key: str, starred: list[str], words: frozenset[str], extents: dict[str, Extent]
    ) -> None:
        self._module = module
        self._names = vars(module)
        self._path = os.path.abspath(module.__file__ or "")
        self._key = key
        self._starred = starred
        self._words = words
        self._extents = extents

    def install(self) -> None:
        if self._starred or self._extents:
            self._names.update(__getattr__=self._get, __dir__=self._list)
        self._take_starred(self._words)

    def _take_starred(self, words: frozenset[str]) -> None:
        """The SDK evaluates annotations in a copy of the module's dictionary, which `__getattr__` does not serve."""
        if not words:
            return
        for source in self._starred:
            exported = exports_of(f"{os.path.dirname(self._path)}/{source}.py")
            if exported is not None and exported.isdisjoint(words):
                continue
            module = importlib.import_module(f".{source}", self._module.__package__)
            for name in sorted(words.intersection(dir(module) if exported is None else exported)):
                if name not in self._extents and name[0] != "_":
                    self._names[name] = getattr(module, name)

    def _compile(self, name: str) -> tuple[CodeType, frozenset[str]]:
        start, end, lines = self._extents[name]
        text = _source_of(self._path).replace(b"\r\n", b"\n")[start:end]
        return _shifted(compile_source(text, self._path), lines), words_in(text)

    def _define(self, name: str) -> None:
        """Makes a class and all that it names, in the order of the file."""
        bodies = {}
        pending = [name]
        while pending:
            name = pending.pop()
            if name in bodies or name in self._names:
                continue
            key = f"class {self._key} {self._path} {name}"
            bodies[name], words = cached(key, functools.partial(self._compile, name))
            self._take_starred(words)
            pending.extend(word for word in words if word in self._extents)
        for name in sorted(bodies, key=self._extents.__getitem__):
            if name not in self._names:
                exec(bodies[name], self._names)

    def _get(self, name: str) -> object:
        if name in self._extents:
            self._define(name)
        elif not name.startswith("_"):
            self._take_starred(frozenset([name]))
        if name not in self._names:
            module = self._module
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module)
        return self._names[name]

    def _list(self) -> list[str]:
        return sorted({*self._names, *self._extents})

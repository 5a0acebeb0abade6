"""What the text of a generated module says, without compiling it."""

import functools
import re

from wit_world.imports import code

from ..bytecode import cached, read_source

HEADER_BYTES = 256

STAR_IMPORT = rb"(?m)^from \.(\w+) import \*$"


def listed_names(source: bytes) -> tuple[list[str], int] | None:
    """The names in a module's `__all__`, and the offset after that statement."""
    start = source.find(b"\n__all__ = [")
    if start < 0:
        return None
    end = source.index(b"]", start) + 1
    return re.findall(r"""['"](\w+)['"]""", source[start:end].decode()), end


@functools.cache
def exports_of(path: str) -> frozenset[str] | None:
    """The names that a star import takes from a file, or `None` if only running it can tell."""
    digest = code.digest(path)

    def read() -> frozenset[str] | None:
        listed = listed_names(read_source(path))
        return frozenset(listed[0]) if listed else None

    return cached(f"exports {digest}", read) if digest else None


def words_in(source: bytes) -> frozenset[str]:
    """The names that code may look up as globals, even from an annotation in quotes."""
    without_docstrings = b" ".join(source.split(b'"""')[::2]).decode()
    return frozenset(word.partition(".")[0] for word in set(re.findall(r"[\w.]+", without_docstrings)))

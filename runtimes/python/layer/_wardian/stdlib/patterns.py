"""Keeps long regular expressions in the cache of bytecode. Packages compile them when they are imported."""

import hashlib
import re
import sys
from typing import Any

from ..core import sites
from ..core.roles import USER, roles
from ..modules.bytecode import cached

# A shorter pattern is compiled in less time than it is loaded in.
LEAST_LENGTH = 200

_compiler: Any = vars(re)["_compiler"]
_compile = _compiler.compile


def install() -> None:
    _compiler.compile = _compile_cached


def _is_importing_library() -> bool:
    """A pattern that the program makes, itself or through a call, may hold a secret and must stay off the disk."""
    for frame in sites.task_frames(sys._getframe(1)):
        if roles[frame.f_code.co_filename] == USER:
            return False
        # The code that `exec` and `eval` run has this name too, but it has no file.
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith("/"):
            return True
    return False


def _compile_cached(pattern: Any, flags: int = 0) -> Any:
    if type(pattern) is not str or len(pattern) < LEAST_LENGTH or not _is_importing_library():
        return _compile(pattern, flags)

    def translate() -> tuple[int, list[int], int, dict[str, int]]:
        parsed = _compiler._parser.parse(pattern, flags)
        program = [int(word) for word in _compiler._code(parsed, flags)]
        return flags | parsed.state.flags, program, parsed.state.groups, parsed.state.groupdict

    digest = hashlib.blake2b(pattern.encode(errors="surrogatepass")).hexdigest()
    all_flags, program, groups, numbers = cached(f"pattern {flags} {digest}", translate)
    by_number = {number: name for name, number in numbers.items()}
    names = tuple(map(by_number.get, range(groups)))
    return _compiler._sre.compile(pattern, all_flags, program, groups - 1, numbers, names)

"""Where Python 3.14 would give a program other results than the project's own version, and so change its stack."""

import builtins
import enum
import functools
import operator
import sys
from collections.abc import Iterable
from typing import Any

from wit_world.imports import code

from ..core import host
from ..modules import hooks
from ..modules.finder import source_spec


def install() -> None:
    # Nearly every version has changed the types of some extensions.
    own_table = f"{host.setting('stdlib')}/mimetypes.py"
    if host.setting("stdlib"):
        hooks.redirections["mimetypes"] = lambda: source_spec("mimetypes", own_table) if code.find(own_table) else None
    hooks.after_import("mimetypes", lambda module: setattr(module, "knownfiles", host.setting_list("mime-types")))
    if host.minor_version < 11:
        _format_enums_as_values()
    if host.minor_version < 12:
        builtins.sum = _uncompensated_sum
    if host.minor_version in (11, 12):
        hooks.after_import("gzip", _name_system_in_header)


def _format_enums_as_values() -> None:
    """Before 3.11, a member of a `str` enumeration, as all of Pulumi's are, is its value in an f-string."""

    def format_member(member: Any, specification: str) -> str:
        kind: Any = type(member)
        if kind._member_type_ is object or kind.__str__ is not enum.Enum.__str__:
            return format(str(member), specification)
        return format(member._value_, specification)

    enum.Enum.__format__ = format_member  # type: ignore[method-assign, assignment]
    enum.IntEnum.__str__ = enum.Enum.__str__  # type: ignore[method-assign]
    enum.IntEnum.__format__ = format_member  # type: ignore[method-assign]


def _uncompensated_sum(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    """Since 3.12, `sum` makes up for the rounding of floats."""
    if isinstance(start, (str, bytes, bytearray)):
        raise TypeError("sum() can't sum strings or bytes")
    return functools.reduce(operator.add, iterable, start)


def _name_system_in_header(gzip: hooks.Module) -> None:
    """In 3.11 and 3.12, the header of data that has no time names the system, as zlib numbers them."""
    original = gzip.compress

    def compress(data: bytes, compresslevel: int = 9, *, mtime: float | None = None) -> bytes:
        compressed: bytes = original(data, compresslevel, mtime=mtime)
        system = b"\x13" if sys.platform == "darwin" else b"\x03"
        return compressed[:9] + system + compressed[10:] if mtime == 0 else compressed

    gzip.compress = compress

"""Finds the user's line."""

import itertools
import os
import sys
import traceback
from collections.abc import Iterable
from types import CodeType, FrameType
from typing import Any

from wit_world.imports.types import Site

LAYER = os.path.dirname(__file__) + "/"
PROJECT = os.path.dirname(os.path.dirname(__file__)) + "/"
NOWHERE = Site("", 0, 0)


def is_users(code: CodeType) -> bool:
    return code.co_filename.startswith(PROJECT) and not code.co_filename.startswith(LAYER)


def start_of(code: CodeType) -> Site:
    return Site(code.co_filename.removeprefix(PROJECT), code.co_firstlineno, 1)


def innermost(places: Iterable[tuple[FrameType, int]]) -> Site | None:
    """The first of the user's among these frames, each with the offset of its instruction."""
    for frame, offset in places:
        if is_users(frame.f_code):
            line, _, column, _ = next(itertools.islice(frame.f_code.co_positions(), max(offset, 0) // 2, None))
            return Site(start_of(frame.f_code).file, line or 0, 0 if column is None else column + 1)
    return None


def caller() -> Site:
    return innermost((frame, frame.f_lasti) for frame, _ in traceback.walk_stack(sys._getframe())) or NOWHERE


def raising(error: BaseException) -> Site | None:
    places, entry = [], error.__traceback__
    while entry:
        places.append((entry.tb_frame, entry.tb_lasti))
        entry = entry.tb_next
    return innermost(reversed(places))


def suspension(coroutine: Any) -> Site | None:  # noqa: ANN401
    places = []
    while frame := getattr(coroutine, "cr_frame", None):
        places.append((frame, frame.f_lasti))
        coroutine = coroutine.cr_await
    return innermost(reversed(places))

"""What a report says of an exception."""

import itertools
import sys
import traceback
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from wit_world.imports import types

from .context import NOWHERE
from .errors import SandboxError
from .roles import USER, package_of, roles
from .sites import site_at, site_in

# How far a chain of causes is followed.
MAX_CAUSES = 16

# A longer traceback keeps its two ends.
MAX_FRAMES = 12

# A frame's code, and the offset of its instruction.
type Frame = tuple[CodeType, int]


class Description(NamedTuple):
    site: types.Site
    # With its notes and its help, in the form that `run.fail` takes.
    message: str


def causes_of(error: BaseException) -> Iterator[BaseException]:
    """The exception itself, and each that it was raised from or while handling."""
    link: BaseException | None = error
    for _ in range(MAX_CAUSES):
        if link is None:
            return
        yield link
        link = link.__cause__ or link.__context__


def frames_of(error: BaseException) -> list[Frame]:
    """Outermost first."""
    frames = []
    entry = error.__traceback__
    while entry is not None:
        frames.append((entry.tb_frame.f_code, entry.tb_lasti))
        entry = entry.tb_next
    return frames


def describe(error: BaseException) -> Description:
    frames = frames_of(error)
    own = [frame for frame in frames if roles[frame[0].co_filename] == USER]
    site = site_at(*own[-1]) if own else NOWHERE
    if isinstance(error, SyntaxError) and roles[error.filename or ""] == USER:
        site = site_in(error.filename or "", error.lineno or 0, error.offset or 0)

    refusal = next((cause for cause in causes_of(error) if isinstance(cause, SandboxError)), None)
    # If the program caught the refusal and raised its own exception, the report is about that exception.
    if refusal is not None and refusal is not error and own and own[-1] == frames[-1]:
        refusal = None
    text = str(refusal) if refusal else _summary(error)
    help = refusal.help if refusal else _help_for(error)
    notes = [_traceback(own)] if len(own) > 1 else []
    if not refusal and error.__cause__ is not None and str(error.__cause__) not in text:
        notes.append(f"caused by {_summary(error.__cause__)}")
    if package := _package_called(frames):
        notes.append(f"it arose in the package `{package}`")
    lines = [text, *(f"note: {note}" for note in notes)]
    if help:
        lines.append(f"help: {help}")
    return Description(site, "\n".join(lines).encode(errors="backslashreplace").decode())


def _summary(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"the program called `sys.exit({error.code or 0!r})` before it had finished"
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    # This has the interpreter's "Did you mean", and the exception's own notes.
    text = "".join(traceback.TracebackException.from_exception(error, lookup_lines=False).format_exception_only())
    return text.strip().removeprefix(f"{type(error).__module__}.").removeprefix("Exception: ")


def _help_for(error: BaseException) -> str | None:
    if isinstance(error, SystemExit):
        return "let the program end by itself, and raise an exception if it has failed"
    if not isinstance(error, ModuleNotFoundError) or error.name is None:
        return None
    if error.name in sys.stdlib_module_names:
        return "the sandbox's Python lacks this part of the standard library; move that work to a provider or a command"
    return "check the name, or list the package among the project's dependencies and run `pulumi install`"


def _traceback(frames: list[Frame]) -> str:
    lines = []
    for (body, offset), repeats in itertools.groupby(frames):
        site = site_at(body, offset)
        count = len(list(repeats))
        times = f", {count} times" if count > 1 else ""
        lines.append(f'  File "{site.file}", line {site.line}, in {body.co_name}{times}')
    if len(lines) > MAX_FRAMES:
        lines[MAX_FRAMES // 2 : -MAX_FRAMES // 2] = [f"  and {len(lines) - MAX_FRAMES} more"]
    return "\n".join(["traceback (most recent call last):", *lines])


def _package_called(frames: list[Frame]) -> str | None:
    """The installed package that the user's innermost frame called, unless it is one of Pulumi's."""
    inner = itertools.takewhile(lambda frame: roles[frame[0].co_filename] != USER, reversed(frames))
    packages = [package for body, _ in inner if (package := package_of(body.co_filename))]
    return packages[-1] if packages and not packages[-1].startswith("pulumi") else None

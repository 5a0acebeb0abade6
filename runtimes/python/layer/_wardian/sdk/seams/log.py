"""`pulumi.log`. A logged error fails the run: a program often returns after one, and the engine would delete the rest."""

import sys
from typing import Any

from wit_world.imports import run, types

from ...core import failures, sites
from ...core.roles import SDK, roles
from ...modules import hooks
from . import wrap

_first_error: types.Site | None = None


def install() -> None:
    wrap.require("pulumi.log", _watch)


def report_logged_error() -> None:
    if _first_error is not None:
        message = "the program logged an error\nhelp: use `pulumi.log.warn` if the update is to go on"
        run.fail(message, _first_error, failures.MAIN)


def _watch(log: hooks.Module) -> None:
    wrap.wrap(log, "error", _note_error)
    original = log.debug

    def debug(*args: Any, **kwargs: Any) -> None:
        # The SDK logs several lines for each resource, which only `--debug` would show.
        if roles[sys._getframe(1).f_code.co_filename] != SDK:
            original(*args, **kwargs)

    log.debug = debug


def _note_error(original: wrap.Function, /, *args: Any, **kwargs: Any) -> None:
    global _first_error
    _first_error = _first_error or sites.current_site()
    original(*args, **kwargs)

"""What the standard library needs in order to work in the sandbox as it does natively."""

import importlib
from collections.abc import Callable

from ..modules import hooks
from . import environment, files, local_time, subprocess, system, versions


def install() -> None:
    for subject in (environment, files, system, subprocess, local_time, versions):
        subject.install()
    hooks.replacements["ssl"] = _later("ssl", "fill")
    hooks.after_import("http.client", _later("http", "patch_client"))
    hooks.after_import("urllib.request", _later("http", "patch_urllib"))
    hooks.after_import("urllib3.util.connection", _later("http", "patch_urllib3"))
    hooks.after_import("httpcore._backends.sync", _later("http", "patch_httpcore"))


def _later(module: str, patch: str) -> Callable[[hooks.Module], object]:
    """A patch whose own module is loaded only if it is needed."""
    return lambda target: getattr(importlib.import_module(f".{module}", __name__), patch)(target)

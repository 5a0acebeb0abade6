"""What the standard library needs in order to work in the sandbox as it does natively."""

import importlib
from collections.abc import Callable

from ..modules import hooks
from . import environment, files, local_time, subprocess, system, versions


def install() -> None:
    for subject in (environment, files, system, subprocess, local_time, versions):
        subject.install()
    hooks.after_import("hashlib", _add_derivations)
    hooks.replacements["ssl"] = _later("ssl", "fill")
    hooks.after_import("http.client", _later("http", "patch_client"))
    hooks.after_import("urllib.request", _later("http", "patch_urllib"))
    hooks.after_import("urllib3.util.connection", _later("http", "patch_urllib3"))
    hooks.after_import("httpcore._backends.sync", _later("http", "patch_httpcore"))


def _add_derivations(hashlib: hooks.Module) -> None:
    for name in ("pbkdf2_hmac", "scrypt"):
        setattr(hashlib, name, _later("hashes", name))


def _later(module: str, name: str) -> Callable[..., object]:
    """A function whose own module is loaded only if it is needed."""
    return lambda *args, **kwargs: getattr(importlib.import_module(f".{module}", __name__), name)(*args, **kwargs)

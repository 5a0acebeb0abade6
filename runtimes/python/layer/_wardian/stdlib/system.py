"""The machine and the process, as the project's own interpreter would see them, and what the sandbox has none of."""

import _thread
import os
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from wit_world.imports import interpreter

from ..core import host, sites
from ..core.errors import UnsupportedError
from ..core.roles import USER, package_of, roles
from ..modules import hooks
from .environment import environment
from .files import UMASK


def install() -> None:
    sys.platform = host.setting("platform")
    sys.executable = host.setting("executable")
    # `dill` pickles a module by name only if it is below one of the prefixes.
    sys.prefix = sys.base_prefix = f"{host.RUNTIME}lib"
    sys.exec_prefix = sys.base_exec_prefix = os.path.dirname(os.path.dirname(host.setting("stdlib"))) or sys.prefix
    if prefix := host.setting("virtual-environment"):
        sys.prefix = sys.exec_prefix = prefix
        environment["VIRTUAL_ENV"] = prefix
        if not environment.is_withheld("PATH"):
            environment["PATH"] = os.pathsep.join([f"{prefix}/bin", environment.get("PATH", os.defpath)])
    hooks.after_import("sysconfig", _keep_own_build)

    # The machine's name is not told, which `platform.node` shows as an empty text.
    os.uname = lambda: os.uname_result((sys.platform.capitalize(), "", "", "", host.setting("machine")))
    os.getuid = os.geteuid = lambda: _owner()[1]
    os.getgid = os.getegid = lambda: _owner()[2]
    os.umask = _umask
    for name in ("_exit", "abort"):
        setattr(os, name, _located(getattr(os, name)))

    threading.Thread.start = _thread.start_new_thread = _refuse_thread  # type: ignore[method-assign]
    os.fork = _refusal("`os.fork`", "run a command with `subprocess.run`")
    hooks.after_import("multiprocessing.process", _refuse_processes)

    # `import urllib3` would open a socket to find out.
    socket.has_ipv6 = False
    socket.socket.__init__ = _located(socket.socket.__init__)  # type: ignore[method-assign]
    socket.getaddrinfo = _located(socket.getaddrinfo)
    socket.gethostname = socket.getfqdn = _refusal("the machine's name", "take the name from the configuration")


def _keep_own_build(sysconfig: hooks.Module) -> None:
    """The name of the module with the interpreter's build settings has `sys.platform` in it."""
    sysconfig._get_sysconfigdata_name = lambda: "_sysconfigdata__wasi_wasm32-wasi"


def _owner() -> tuple[int, int, int]:
    """The scratch folder belongs to the user who runs the program."""
    return interpreter.ownership(host.setting("scratch"), True) or (0, 0, 0)


def _umask(mask: int) -> int:
    # A program learns the mask by setting another, and then sets it back.
    if mask & ~UMASK and mask not in (0o666, 0o777):
        raise UnsupportedError(f"the umask {mask:#o}", "give each file its mode, with `os.open` or `os.chmod`")
    return UMASK


def _located(original: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        sites.mark_position()
        return original(*args, **kwargs)

    return call


def _refusal(what: str, help: str) -> Callable[..., NoReturn]:
    def refuse(*_args: object, **_kwargs: object) -> NoReturn:
        raise UnsupportedError(what, help)

    return refuse


def _refuse_processes(process: hooks.Module) -> None:
    process.BaseProcess.start = _refusal("a process of `multiprocessing`", "do the work in a plain loop")


def _refuse_thread(*_args: object, **_kwargs: object) -> NoReturn:
    """Names the package that the user's line has called, or else the module of the standard library."""
    packages = []
    module = "threading"
    for frame in sites.task_frames(sys._getframe(1)):
        if roles[frame.f_code.co_filename] == USER:
            break
        packages.append(package_of(frame.f_code.co_filename))
        module = frame.f_globals.get("__package__") or frame.f_globals.get("__name__") or module
    starter = next((package for package in reversed(packages) if package), module)
    help = "do the work in a plain loop or in asyncio tasks; the engine creates resources in parallel in any case"
    raise UnsupportedError(f"a thread, which `{starter}` starts,", help)

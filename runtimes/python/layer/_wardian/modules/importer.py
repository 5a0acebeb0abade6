"""Has every source file loaded through the cache of bytecode, whichever finder has found it."""

import os
import site
import sys
import warnings
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType

import _wardian_stdlib

from ..core import host, positions
from ..core.roles import LIBRARY, SDK, USER, roles
from . import finder, generated, hooks
from .bytecode import cached, compile_source, digest_of, read_source


def install() -> None:
    # These would show only when nothing is cached, and most are about what the project's own Python allows.
    warnings.filterwarnings("ignore", category=SyntaxWarning)
    sys.dont_write_bytecode = True
    sys.meta_path.insert(0, hooks.Redirector())
    sys.path_hooks.insert(0, finder.path_hook)  # type: ignore[arg-type]
    SourceFileLoader.get_code = _get_code  # type: ignore[method-assign, assignment]
    SourceFileLoader.exec_module = _exec_module  # type: ignore[method-assign, assignment]
    run_stdlib_module = _wardian_stdlib.IMPORTER.exec_module
    _wardian_stdlib.IMPORTER.exec_module = lambda module: hooks.run_hooked(module, run_stdlib_module)


def add_environment() -> None:
    """Puts the project's packages on `sys.path`, and runs their `.pth` files."""
    sys.path[:0] = host.setting_list("python-path")
    for folder in host.site_directories:
        site.addsitedir(folder)
    # This has the modules that Python has removed since the project's version, such as `distutils` and `cgi`.
    if stdlib := host.setting("stdlib"):
        sys.path.append(stdlib)


def _get_code(self: SourceFileLoader, _name: str) -> CodeType:
    path = os.path.abspath(self.path)
    body = cached(f"whole {path} {digest_of(path)}", lambda: compile_source(read_source(path), path))
    if roles[path] == USER:
        positions.watch(body)
    return body


def _exec_module(self: SourceFileLoader, module: ModuleType) -> None:
    # A subclass may change how a file is read or compiled.
    if type(self) is not SourceFileLoader:
        return exec(self.get_code(module.__name__) or "", vars(module))
    path = os.path.abspath(self.path)
    hooks.run_hooked(module, lambda module: _run_source(module, path))


def _run_source(module: ModuleType, path: str) -> None:
    digest = digest_of(path)

    def prepare() -> tuple[CodeType, generated.Plan | None]:
        source = read_source(path)
        if not generated.is_generated(source):
            return compile_source(source, path), None
        return generated.prepare(source, path)

    body, plan = cached(f"module {path} {digest}", prepare)
    if module.__name__.partition(".")[0] == "pulumi":
        roles[path] = SDK
    elif plan is not None:
        roles[path] = LIBRARY
        return generated.run(module, body, plan, digest)
    elif roles[path] == USER:
        positions.watch(body)
    exec(body, vars(module))

"""Starts the project's own SDK, and the program inside its stack, as Pulumi's launcher does."""

import ast
import importlib
import importlib.util
import logging
import os
import sys

from wit_world.imports import code, types

from ..core import failures, host, sites, tracebacks
from ..core.errors import SandboxError
from ..core.loop import loop
from ..core.roles import USER, roles
from ..modules import finder, importer, packages
from . import imports, requests, unfinished
from .seams import config
from .seams.wrap import missing_seam, require_all

# The SDK needs only that its two peers have an address.
ADDRESS = "wardian"


def launch() -> None:
    loop.run_request = requests.run_request
    loop.spawn(_run_stack(), failures.MAIN)


async def _run_stack() -> None:
    deployment = host.deployment
    os.chdir(deployment.program_directory)
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    imports.install()
    packages.install()
    importer.add_environment()

    runtime = importlib.import_module("pulumi.runtime")
    require_all()
    config.use_stack_config()
    settings = runtime.Settings(
        monitor=ADDRESS,
        engine=ADDRESS,
        organization=deployment.organization,
        project=deployment.project,
        stack=deployment.stack,
        dry_run=deployment.preview,
        root_directory=deployment.root_directory,
    )
    runtime.configure(settings)
    unfinished.track_sdk()
    if not hasattr(runtime, "run_in_stack"):
        raise missing_seam("`run_in_stack`")
    await runtime.run_in_stack(_run_program)


def _run_program() -> None:
    directory = host.deployment.program_directory
    entry = host.setting("entry")
    path = os.path.normpath(os.path.join(directory, entry or "__main__.py"))
    if code.find(path) is None:
        help = "add a __main__.py, or name the entry point with `main` in Pulumi.yaml"
        raise SandboxError(f"the program has no entry point at {path}", help)

    spec = finder.source_spec("__main__", path)
    module = sys.modules["__main__"] = importlib.util.module_from_spec(spec)
    if entry:
        module.__file__ = entry
    sys.argv = [entry or "."]
    sys.path.insert(0, directory)
    try:
        exec(spec.loader.get_code("__main__"), vars(module))  # type: ignore[union-attr]
    except SystemExit as exit:
        if exit.code not in (None, 0) or not _is_last_statement(exit, path):
            failures.note_raised(exit, failures.MAIN)
            raise
    except BaseException as error:
        failures.note_raised(error, failures.MAIN)
        raise


def _is_last_statement(exit: SystemExit, path: str) -> bool:
    """Whether the program has ended with `sys.exit(main())` or the like, and so has left nothing out."""
    frames = [frame for frame in tracebacks.frames_of(exit) if roles[frame[0].co_filename] == USER]
    if len(frames) != 1:
        return False
    site: types.Site = sites.site_at(*frames[0])
    last = ast.parse(code.read(path) or b"").body[-1]
    while isinstance(last, ast.If) and not last.orelse:
        last = last.body[-1]
    return isinstance(last, (ast.Expr, ast.Raise)) and site.line >= last.lineno

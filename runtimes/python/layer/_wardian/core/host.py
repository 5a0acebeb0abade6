"""What the host says of the run. `host/python/src/project.rs` has the settings."""

from wit_world.imports import interpreter, run, types

RUNTIME = "/.wardian/"

deployment = run.current_deployment()


def setting(name: str) -> str:
    return interpreter.setting(name) or ""


def setting_list(name: str) -> list[str]:
    return setting(name).split("\0")[:-1]


def warn(message: str) -> None:
    run.log(types.Severity.WARNING, message, None)


site_directories = setting_list("site-directories")

# The project's own interpreter is Python 3 with this minor version.
minor_version = int(setting("minor-version"))

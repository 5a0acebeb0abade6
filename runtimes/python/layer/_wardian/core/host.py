"""What the host says of the run. `host/python/src/project.rs` has the settings."""

from wit_world.imports import interpreter, run, types

RUNTIME = "/.wardian/"

# The layer is imported when the component is built, and `load` sets these when a run starts.
deployment: types.Deployment
source_root: str
site_directories: list[str]
# The project's own interpreter is Python 3 with this minor version.
minor_version: int


def load() -> None:
    global deployment, source_root, site_directories, minor_version
    deployment = run.current_deployment()
    source_root = setting("source-root")
    site_directories = setting_list("site-directories")
    minor_version = int(setting("minor-version"))


def setting(name: str) -> str:
    return interpreter.setting(name) or ""


def setting_list(name: str) -> list[str]:
    return setting(name).split("\0")[:-1]


def plain_text(text: str) -> str:
    """Makes a plain `str` for the host. A lone surrogate raises `UnicodeEncodeError` here, as it would trap there."""
    return str.__str__(text).encode().decode()


def warn(message: str) -> None:
    run.log(types.Severity.WARNING, message, None)

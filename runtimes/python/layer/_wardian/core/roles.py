"""Whose code a file is."""

from . import host

# The runtime, the standard library and the SDKs that Pulumi generates. None of it declares resources unasked.
LIBRARY = 0
# The package `pulumi`.
SDK = 1
# Any other installed package.
PACKAGE = 2
# The program's own files, and those of its editable installs. Only these are shown in reports.
USER = 3


class _Roles(dict[str, int]):
    def __missing__(self, path: str) -> int:
        libraries = (host.RUNTIME, f"{host.setting('stdlib') or host.RUNTIME}/")
        if package_of(path) is not None:
            role = PACKAGE
        elif path.startswith("/") and path.endswith(".py") and not path.startswith(libraries):
            role = USER
        else:
            role = LIBRARY
        self[path] = role
        return role


# By a file's path. The importer enters the SDK's files and the generated ones.
roles = _Roles()


def package_of(path: str) -> str | None:
    """The top-level name under which an installed file is imported."""
    for folder in host.site_directories:
        if path.startswith(f"{folder}/"):
            return path.removeprefix(f"{folder}/").partition("/")[0].removesuffix(".py")
    return None

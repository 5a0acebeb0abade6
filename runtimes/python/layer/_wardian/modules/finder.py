"""Finds modules in the folders of `sys.path`, through the interface `code`."""

import os
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from types import ModuleType

from wit_world.imports import code

from ..core import host
from ..core.errors import NativeCodeError


def _native_suffixes() -> tuple[str, ...]:
    """The endings of the extension modules that the project's own interpreter would load."""
    tag = f".cpython-3{host.minor_version}"
    linux = f"{tag}-{host.setting('machine')}-linux"
    return f"{linux}-gnu.so", f"{linux}-musl.so", f"{tag}-darwin.so", ".abi3.so", ".so"


class NativeLoader:
    """Looking for an extension module succeeds, as it does natively. Loading it fails."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        raise NativeCodeError(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class Finder(FileFinder):
    """It is a `FileFinder` so that `pkgutil` can list its folder."""

    path: str

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        stem = f"{self.path}/{fullname.rpartition('.')[2]}"
        entry = code.find(stem)
        is_folder = entry is not None and entry.kind != code.EntryKind.FILE
        if is_folder and code.find(f"{stem}/__init__.py"):
            return source_spec(fullname, f"{stem}/__init__.py", stem)
        # Source comes before native code here, since a package that has both has compiled the one from the other.
        if code.find(f"{stem}.py"):
            return source_spec(fullname, f"{stem}.py")
        for suffix in _native_suffixes():
            if code.find(stem + suffix):
                return ModuleSpec(fullname, NativeLoader(), origin=stem + suffix)  # type: ignore[arg-type]
        if not is_folder:
            return None
        namespace = ModuleSpec(fullname, None)
        namespace.submodule_search_locations = [stem]
        return namespace


def source_spec(name: str, path: str, folder: str | None = None) -> ModuleSpec:
    spec = ModuleSpec(name, SourceFileLoader(name, path), origin=path)
    spec.has_location = True
    if folder is not None:
        spec.submodule_search_locations = [folder]
    return spec


def path_hook(entry: str) -> Finder | None:
    """`None` keeps the other hooks from looking, which they do in a way that can be denied."""
    folder = os.path.abspath(entry)
    found = code.find(folder)
    # `runpy` asks this of a script too.
    if found is None or (found.kind != code.EntryKind.DIRECTORY and folder.endswith(".py")):
        return None
    if found.kind == code.EntryKind.FILE:
        raise ImportError("an archive is for `zipimport`", path=entry)
    return Finder(folder)

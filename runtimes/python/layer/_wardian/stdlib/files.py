"""Files: the user's line for a denial, and the permission bits and owners that WASI lacks."""

import builtins
import contextlib
import errno
import functools
import io
import os
import stat
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Self

from wit_world.imports import interpreter

from ..core import host, sites

# What the host makes a file with. A mode can only take bits away from that.
UMASK = 0o022

_TAKE_A_PATH = "chdir link listdir readlink remove rename replace rmdir symlink truncate unlink utime"

# The path that each descriptor was last opened from.
_paths: dict[int, str] = {}

_written: weakref.WeakSet[Any] = weakref.WeakSet()


class _Function:
    """Like the built-in that it stands for, and unlike a function, it is not bound when it is put in a class."""

    def __init__(self, original: Callable[..., Any], wrapper: Callable[..., Any] | None) -> None:
        functools.update_wrapper(self, original)
        self._call = original if wrapper is None else functools.partial(wrapper, original)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # A traceback looks for the runtime's source, which is not on the disk.
        if args and type(args[0]) is str and args[0].startswith(host.RUNTIME):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), args[0])
        sites.mark_position()
        return self._call(*args, **kwargs)

    def __reduce__(self) -> str:
        return str(self.__name__)  # type: ignore[attr-defined]


def install() -> None:
    tempfile.tempdir = host.setting("scratch")
    builtins.open = io.open = _Function(io.open, _open)
    wrappers: dict[str, Any] = dict.fromkeys(_TAKE_A_PATH.split()) | {
        "access": _access,
        "chmod": _chmod,
        "fstat": _stat,
        "lstat": _lstat,
        "mkdir": _mkdir,
        "open": _open_descriptor,
        "scandir": _scandir,
        "stat": _stat,
    }
    for name, wrapper in wrappers.items():
        original = getattr(os, name)
        setattr(os, name, _Function(original, wrapper))
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in supported:
                supported.add(getattr(os, name))
    os.DirEntry = DirEntry  # type: ignore[misc, assignment]
    os.fchmod = os.chmod  # type: ignore[assignment]


def flush_all() -> None:
    """CPython closes the files that are still open when it exits."""
    for file in list(_written):
        with contextlib.suppress(ValueError, OSError):
            file.flush()


def _absolute(path: Any, dir_fd: int | None = None) -> str:
    if isinstance(path, int):
        return _paths.get(path, "")
    return os.path.join(os.getcwd() if dir_fd is None else _paths.get(dir_fd, ""), os.fsdecode(path))


def _open(original: Callable[..., Any], file: Any, *args: Any, **kwargs: Any) -> Any:
    opened = original(file, *args, **kwargs)
    # An opener has gone through `os.open`.
    if not isinstance(file, int) and kwargs.get("opener") is None:
        _paths[opened.fileno()] = _absolute(file)
    if opened.writable():
        _written.add(opened)
    return opened


def _open_descriptor(original: Callable[..., int], path: Any, flags: int, mode: int = 0o777, **options: Any) -> int:
    absolute = _absolute(path, options.get("dir_fd"))
    is_new = flags & os.O_CREAT and interpreter.ownership(absolute, True) is None
    descriptor = original(path, flags, mode, **options)
    _paths[descriptor] = absolute
    if is_new:
        interpreter.set_permissions(absolute, mode & 0o777 & ~UMASK)
    return descriptor


def _mkdir(original: Callable[..., None], path: Any, mode: int = 0o777, **options: Any) -> None:
    original(path, mode, **options)
    if mode != 0o777:
        interpreter.set_permissions(_absolute(path, options.get("dir_fd")), mode & 0o777 & ~UMASK)


def _chmod(_original: object, path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    absolute = _absolute(path, dir_fd)
    if not interpreter.set_permissions(absolute, mode & 0o777):
        # This gives the reason, which may be a denial.
        os.close(os.open(absolute, os.O_WRONLY))
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), path)


def _with_ownership(found: os.stat_result, path: str, follow: bool) -> os.stat_result:
    ownership = interpreter.ownership(path, follow)
    if ownership is None:
        return found
    permissions, user, group = ownership
    parts: Any = found.__reduce__()[1]
    fields, named = parts
    return os.stat_result((stat.S_IFMT(found.st_mode) | permissions, *fields[1:4], user, group, *fields[6:]), named)


def _stat(original: Callable[..., os.stat_result], path: Any, **options: Any) -> os.stat_result:
    found = original(path, **options)
    return _with_ownership(found, _absolute(path, options.get("dir_fd")), options.get("follow_symlinks", True))


def _lstat(original: Callable[..., os.stat_result], path: Any, **options: Any) -> os.stat_result:
    return _with_ownership(original(path, **options), _absolute(path, options.get("dir_fd")), False)


def _access(original: Callable[..., bool], path: Any, mode: int, **options: Any) -> bool:
    if not original(path, mode & ~os.X_OK, **options):
        return False
    return not mode & os.X_OK or bool(os.stat(path, dir_fd=options.get("dir_fd")).st_mode & 0o111)


class DirEntry:
    def __init__(self, entry: Any, folder: str) -> None:
        self._entry = entry
        self._folder = folder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._entry, name)

    def __fspath__(self) -> Any:
        return self._entry.path

    def __repr__(self) -> str:
        return repr(self._entry)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        path = os.path.join(self._folder, os.fsdecode(self._entry.name))
        return _with_ownership(self._entry.stat(follow_symlinks=follow_symlinks), path, follow_symlinks)

    __class_getitem__ = classmethod(lambda cls, _: cls)


class _Entries(contextlib.AbstractContextManager["_Entries"]):
    def __init__(self, entries: Any, folder: str) -> None:
        self._entries: Iterator[Any] = entries
        self._folder = folder
        self.close = entries.close

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> DirEntry:
        return DirEntry(next(self._entries), self._folder)

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _scandir(original: Callable[..., Any], path: Any = None) -> _Entries:
    return _Entries(original(path), _absolute("." if path is None else path))

"""`subprocess` and `os.system`. The host runs a command from start to end, so its output arrives all at once."""

import errno
import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from typing import IO, Any, Self

from ..core import host
from ..core.errors import UnsupportedError
from ..core.host_calls import HostCallError, call_host
from .environment import environment, withheld_name

SHELL = "/bin/sh"

# The host lets these run anything, and so gives them any `PATH`.
_SHELLS = ("sh", "bash", "dash", "zsh")

# The host has no process ID to give.
PROCESS_ID = 2

# Words with no expansion, redirection or comment in them, quoted or not.
_PLAIN_WORDS = r"""(?:[\w@%+=:,./^ \t-]|'[^']*'|"[^"$`\\]*")+"""

# A shell carries these out itself, and a program of the same name, if there is one, may do something else.
_SHELL_WORDS = """
    . : alias bg break builtin case cd chdir command continue declare do done echo elif else esac eval exec exit export
    fc fg fi for function getopts hash if in jobs kill let local printf read readonly return select set shift source
    test then time times trap type typeset ulimit umask unalias unset until wait while
"""

_SIGNALS = {
    "SIGHUP": 1,
    "SIGINT": 2,
    "SIGQUIT": 3,
    "SIGABRT": 6,
    "SIGKILL": 9,
    "SIGSEGV": 11,
    "SIGPIPE": 13,
    "SIGTERM": 15,
}

# The options that only a real `fork` could honour.
_UNSUPPORTED = ("preexec_fn", "pass_fds", "user", "group", "extra_groups")


def install() -> None:
    subprocess.Popen = Popen  # type: ignore[misc, assignment]
    os.system = _system


def _system(command: Any) -> int:
    status = Popen(command, shell=True).wait()
    return status << 8 if status >= 0 else -status


def _without_shell(line: str) -> list[str] | None:
    """The words of a line that needs no shell, so that `git status` needs the grant `git` and not `/bin/sh`."""
    words = shlex.split(line) if re.fullmatch(_PLAIN_WORDS, line.strip()) else []
    return words if words and "=" not in words[0] and words[0] not in _SHELL_WORDS.split() else None


class _Input(io.BytesIO):
    """Closing it runs the command."""

    def __init__(self, process: Popen) -> None:
        super().__init__()
        self.process = process

    def close(self) -> None:
        if not self.closed:
            self.process._input = self.getvalue()
            super().close()
            if not self.process._is_waited_for:
                self.process._run(None)


class _Output(io.RawIOBase):
    def __init__(self, process: Popen) -> None:
        self.process = process
        self.content = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.process.stdin is not None and not self.process.stdin.closed:
            what = "reading from a command that still takes input"
            raise UnsupportedError(what, "give it all its input at once, with `subprocess.run` or `communicate`")
        return self.content.readinto(buffer)


class Popen:
    def __init__(self, args: Any, bufsize: int = -1, executable: Any = None, *streams: Any, **options: Any) -> None:
        options.update(zip(("stdin", "stdout", "stderr"), streams, strict=False))
        for name in _UNSUPPORTED:
            if options.get(name):
                raise UnsupportedError(f"the option `{name}` of a command", "leave it out")
        self.args = args
        self.pid = PROCESS_ID
        self.returncode: int | None = None
        self._options = options
        self._words = [os.fsdecode(word) for word in ([args] if isinstance(args, (str, bytes, os.PathLike)) else args)]
        self._executable = executable and os.fsdecode(executable)
        self._directory = os.path.abspath(os.fsdecode(options.get("cwd") or "."))
        self._variables = _variables_of(options.get("env"))
        self._input: bytes | None = None
        self._outputs = {name: _Output(self) for name in ("stdout", "stderr") if options.get(name) == subprocess.PIPE}
        self.text_mode = any(options.get(name) for name in ("text", "universal_newlines", "encoding", "errors"))
        self.stdin = self._stream(_Input(self)) if options.get("stdin") == subprocess.PIPE else None
        self.stdout = self._reader("stdout")
        self.stderr = self._reader("stderr")
        # `subprocess.run` and `subprocess.call` say only afterwards how long the command may take.
        self._is_waited_for = sys._getframe(1).f_globals is vars(subprocess)
        if self.stdin is None and not self._is_waited_for:
            self._run(None)

    def _stream(self, binary: Any) -> IO[Any]:
        if not self.text_mode:
            return binary  # type: ignore[no-any-return]
        return io.TextIOWrapper(binary, self._options.get("encoding") or "utf-8", self._options.get("errors"))

    def _reader(self, name: str) -> IO[Any] | None:
        return self._stream(io.BufferedReader(self._outputs[name])) if name in self._outputs else None

    def _run(self, timeout: float | None) -> None:
        if self.returncode is not None:
            return
        # The command runs once, even if it cannot start.
        self.returncode = 1
        reply = self._ask_host(timeout)
        if "error" in reply:
            number = getattr(errno, reply["error"], errno.EIO)
            culprit = self._words[0] if os.path.isdir(self._directory) else self._options.get("cwd")
            raise OSError(number, os.strerror(number), culprit)
        status = reply["status"]
        self.returncode = -_SIGNALS.get(reply["signal"], 1) if status is None else int(status)
        is_merged = self._options.get("stderr") == subprocess.STDOUT
        self._deliver("stdout", reply["stdout"] + (reply["stderr"] if is_merged else b""))
        self._deliver("stderr", b"" if is_merged else reply["stderr"])
        if reply["timedOut"]:
            raise subprocess.TimeoutExpired(self.args, timeout or 0, reply["stdout"] or None, reply["stderr"] or None)

    def _ask_host(self, timeout: float | None) -> dict[str, Any]:
        source = self._options.get("stdin")
        if source not in (None, subprocess.PIPE, subprocess.DEVNULL):
            data = io.FileIO(source, closefd=False).read() if isinstance(source, int) else source.read()
            self._input = data.encode() if isinstance(data, str) else data
        if not self._options.get("shell"):
            return self._start([self._executable or self._words[0], *self._words[1:]], timeout)
        words = None if self._executable or len(self._words) > 1 else _without_shell(self._words[0])
        reply = self._start(words, timeout) if words else {}
        if words and reply.get("error") == "ENOENT" and os.path.isdir(self._directory):
            stderr = f"{SHELL}: 1: {words[0]}: not found\n".encode()
            return {"status": 127, "stdout": b"", "stderr": stderr, "timedOut": False}
        # Only a shell can tell the rest, as for a script with no `#!` line.
        return reply if "status" in reply else self._start([self._executable or SHELL, "-c", *self._words], timeout)

    def _start(self, words: list[str], timeout: float | None) -> dict[str, Any]:
        changed, inherited = self._variables
        inputs = {
            "program": _program_of(words[0], self._directory),
            "arguments": words[1:],
            "directory": self._directory,
            "environment": changed if os.path.basename(words[0]) in _SHELLS else _off_path(changed),
            "inherit": inherited,
            "stdin": self._input,
            "timeout": None if timeout is None else max(timeout * 1000, 1),
        }
        try:
            return call_host("process", inputs)
        except HostCallError as error:
            raise PermissionError(errno.EACCES, str(error), words[0]) from error

    def _deliver(self, name: str, data: bytes) -> None:
        target = self._options.get(name)
        if name in self._outputs:
            self._outputs[name].content = io.BytesIO(data)
        elif data and target != subprocess.DEVNULL:
            if target is None:
                target = 1 if name == "stdout" else 2
            descriptor = target if isinstance(target, int) else target.fileno()
            with open(descriptor, "wb", closefd=False) as file:
                file.write(data)

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        self._is_waited_for = True
        if self.stdin is not None and not self.stdin.closed:
            if input:
                self.stdin.write(input)
            self.stdin.close()
        self._run(timeout)
        return _rest_of(self.stdout), _rest_of(self.stderr)

    def wait(self, timeout: float | None = None) -> int:
        self._is_waited_for = True
        if self.stdin is not None:
            self.stdin.close()
        self._run(timeout)
        return self.returncode or 0

    def poll(self) -> int | None:
        return self.returncode

    def send_signal(self, number: int = 9) -> None:
        """A command that has started has also ended, and one that has not never will."""
        if self.returncode is None:
            self.returncode = -number

    def terminate(self) -> None:
        self.send_signal(15)

    kill = send_signal

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.wait()

    def __class_getitem__(cls, _item: object) -> type[Self]:
        return cls


def _rest_of(stream: IO[Any] | None) -> Any:
    return None if stream is None or stream.closed else stream.read()


def _variables_of(given: Mapping[Any, Any] | None) -> tuple[dict[str, str], list[str]]:
    """The variables to set, and the names of the host's to pass on."""
    if given is None or given is environment:
        return environment.for_command()
    inherited = [str(name) for name, value in given.items() if withheld_name(value) == name]
    return {os.fsdecode(name): os.fsdecode(value) for name, value in given.items() if name not in inherited}, inherited


def _off_path(variables: dict[str, str]) -> dict[str, str]:
    """Takes the virtual environment off `PATH`, since a command could run what is in it without a grant."""
    prefix = host.setting("virtual-environment")
    if not prefix or "PATH" not in variables:
        return variables
    folders = [folder for folder in variables["PATH"].split(os.pathsep) if folder != f"{prefix}/bin"]
    return variables | {"PATH": os.pathsep.join(folders)}


def _program_of(word: str, directory: str) -> str:
    """The host looks for a bare name on its own `PATH`, and takes a relative path from the program's folder."""
    home = host.deployment.program_directory
    if word in host.setting_list("commands"):
        word = f"{host.setting('virtual-environment')}/bin/{word}"
    elif "/" not in word or (directory == home and not word.startswith("/")):
        return word
    path = os.path.normpath(os.path.join(directory, word))
    is_in_project = path.startswith(f"{host.deployment.root_directory}/")
    return f"./{os.path.relpath(path, home)}" if is_in_project or not word.startswith("/") else word

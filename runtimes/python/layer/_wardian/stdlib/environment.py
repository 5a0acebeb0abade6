"""`os.environ`. Reading a variable that is set and not granted is a denial, so that it never just looks unset."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, NoReturn, Self

from wit_world.imports import environment as host_environment

from ..core import failures, host, sites


def _deny(name: str) -> NoReturn:
    """The program must not go on as if the variable were unset, or it would send other inputs than it means."""
    sites.mark_position()
    host_environment.look_up(name)
    error = PermissionError(f"the program may not read the environment variable `{name}`")
    failures.note_denial(error)
    raise error


class WithheldVariable:
    """Stands for a withheld variable in a copy of the environment.

    Such a copy is mostly made to be given to a command, which the host then gives the real value. Any other use of it
    is a denial.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def _refuse(self, *_arguments: object) -> NoReturn:
        _deny(object.__getattribute__(self, "_name"))

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        # No variable's value is `None`, and pydantic-settings asks that of every one.
        return False if other is None else self._refuse()

    __getattr__ = __str__ = __repr__ = __format__ = __fspath__ = __lt__ = __gt__ = __bool__ = _refuse
    __len__ = __hash__ = __iter__ = __contains__ = __getitem__ = __add__ = __radd__ = __int__ = __float__ = _refuse
    __class__ = property(_refuse)


class _ListedName(str):
    """A name that came from listing the environment. A copy looks each value up with one of these."""


class Environment(MutableMapping[str, str]):
    def __init__(self) -> None:
        # The variables that the program or the layer has set. One that was deleted is `None`.
        self._changed: dict[str, str | None] = {}
        # The layer's variables whose value is worked out when it is read. They are not listed.
        self._computed: dict[str, Callable[[], str]] = {}
        # The host is asked once for each name, set or not, so that a check can list what is read.
        self._answers: dict[str, str | None] = {}

    @functools.cached_property
    def _hosts(self) -> dict[str, bool]:
        """Whether the program may read each variable that the host has."""
        return dict(host_environment.names())

    def compute(self, name: str, value: Callable[[], str]) -> None:
        self._computed[name] = value

    def is_withheld(self, name: str) -> bool:
        return name not in self._changed and name not in self._computed and self._hosts.get(name) is False

    def for_command(self) -> tuple[dict[str, str], list[str]]:
        """The variables that have been set since the start, and the names of the host's that are as they were."""
        changed = {name: value for name, value in self._changed.items() if value is not None}
        return changed, [name for name in self._hosts if name not in self._changed]

    def _look_up(self, name: str) -> str | None:
        if name in self._changed:
            return self._changed[name]
        if name not in self._answers:
            self._answers[name] = self._computed[name]() if name in self._computed else host_environment.look_up(name)
        return self._answers[name]

    def __getitem__(self, key: str) -> str:
        name = _checked(key)
        if self.is_withheld(name):
            return WithheldVariable(name) if type(key) is _ListedName else _deny(name)  # type: ignore[return-value]
        value = self._look_up(name)
        if value is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        name = _checked(key)
        if name in self._changed:
            return self._changed[name] is not None
        return name in self._hosts or name in self._computed

    def __setitem__(self, key: str, value: str) -> None:
        # A program may restore the environment from a copy.
        if withheld_name(value) == key:
            self._changed.pop(key, None)
        else:
            self._changed[_checked(key)] = _checked(value)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._changed[_checked(key)] = None

    def pop(self, key: str, *default: Any) -> Any:
        """Removing a variable does not read it."""
        return super().pop(_ListedName(key), *default)

    def __iter__(self) -> Iterator[str]:
        names = [name for name in self._hosts | self._changed if name in self]
        return (_ListedName(name) if self.is_withheld(name) else name for name in names)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"environ({self.copy()!r})"

    def copy(self) -> dict[str, str]:
        return dict(self)

    def __or__(self, other: Mapping[str, str]) -> dict[str, str]:
        return {**self, **other}

    def __ror__(self, other: Mapping[str, str]) -> dict[str, str]:
        return {**other, **self}

    def __ior__(self, other: Mapping[str, str]) -> Self:
        self.update(other)
        return self


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"str expected, not {type(text).__name__}")
    return host.plain_text(text)


def withheld_name(value: object) -> str | None:
    """The name of the withheld variable that a value stands for, if it does."""
    return object.__getattribute__(value, "_name") if type(value) is WithheldVariable else None


environment = Environment()


def install() -> None:
    os.environ = environment  # type: ignore[assignment]  # noqa: B003
    os.supports_bytes_environ = False
    del os.environb, os.getenvb

"""`pulumi.runtime.config` and `pulumi.config`: reads the stack's configuration from the host, one key at a time."""

import functools
import json
import sys
from asyncio import Future
from collections.abc import Iterator, MutableMapping
from typing import Any

from wit_world.imports import interpreter, run, types

from ...core import host
from ...core.loop import loop
from ...modules import hooks
from ...stdlib.environment import environment
from .. import secret_names
from . import wrap

# What a getter that returns plain text gives for a secret that the host cannot decrypt.
UNKNOWN_SECRET = "[secret]"

# The values that the program has read, and that are in the clear in the stack's file.
plain_settings: set[str] = set()

# Whether a getter that returns a secret output is running. The program does not see the text that it reads.
_is_making_output = False

_setting = functools.cache(run.config)


def _is_unknown(key: str) -> bool:
    found = _setting(key)
    return found is not None and any(isinstance(node, types.Node_Unknown) for node in found.parsed or ())


@functools.cache
def _read_text(key: str) -> str:
    found = _setting(key)
    if found is None:
        raise KeyError(key)
    if _is_unknown(key):
        host.warn(f"configuration `{key}` is a secret that cannot be decrypted here, so it reads as `{UNKNOWN_SECRET}`")
        return UNKNOWN_SECRET
    if found.secret:
        secret_names.note_secret_read(found.text)
    else:
        plain_settings.add(found.text)
    return found.text


class _StackConfig(MutableMapping[str, Any]):
    """The host notes which secrets it has given out, so no value is read before the program asks for it."""

    def __init__(self) -> None:
        # A key of the stack's has no value here until the program sets one.
        self._entries: dict[str, Any] = dict.fromkeys(interpreter.config_keys(), ...)

    def __getitem__(self, key: str) -> Any:
        if self._entries[key] is not ...:
            return self._entries[key]
        if key in _SecretKeys() and not _is_making_output:
            secret_names.note_secret_opened()
        return _read_text(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self._entries[key] = value

    def __delitem__(self, key: str) -> None:
        del self._entries[key]

    def __contains__(self, key: object) -> bool:
        # Asking the host lets `wardian check` list a key that the program reads and the stack lacks.
        return key in self._entries or (isinstance(key, str) and _setting(key) is not None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def copy(self) -> dict[str, Any]:
        return dict(self)


class _SecretKeys:
    def __contains__(self, key: str) -> bool:
        found = _setting(key)
        return found is not None and found.secret

    def __iter__(self) -> Iterator[str]:
        return (key for key in interpreter.config_keys() if key in self)


def install() -> None:
    wrap.require("pulumi.runtime.config", _watch_store)
    wrap.require("pulumi.config", _watch_getters)


def use_stack_config() -> None:
    store = sys.modules["pulumi.runtime.config"]
    if not hasattr(store, "CONFIG"):
        raise wrap.missing_seam("`CONFIG`")
    store.CONFIG.set(_StackConfig())
    store._SECRET_KEYS.set(_SecretKeys())
    environment.compute("PULUMI_CONFIG", lambda: json.dumps(dict(_StackConfig())))
    environment.compute("PULUMI_CONFIG_SECRET_KEYS", lambda: json.dumps(list(_SecretKeys())))


def _watch_store(store: hooks.Module) -> None:
    read_variable = store.get_config_env

    def get_config_env() -> Any:
        # `get_config` looks here for each key that is missing, which must not open every secret.
        return _StackConfig() if sys._getframe(1).f_globals is vars(store) else read_variable()

    store.get_config_env = get_config_env


def _watch_getters(module: hooks.Module) -> None:
    for name in list(vars(module.Config)):
        if name.startswith(("get_secret", "require_secret")):
            wrap.wrap(module.Config, name, _get_secret)


def _resolved(result: object) -> Future[Any]:
    future = loop.create_future()
    future.set_result(result)
    return future


def _get_secret(original: wrap.Function, config: Any, key: str, *args: Any, **kwargs: Any) -> Any:
    """A getter that returns an output does not open its secret, and gives an unknown if the host cannot decrypt it."""
    global _is_making_output
    if _is_unknown(config.full_key(key)):
        value = _resolved(None)
        is_known = _resolved(False)
        is_secret = _resolved(True)
        return sys.modules["pulumi.output"].Output(set(), value, is_known, is_secret)
    _is_making_output = True
    try:
        return original(config, key, *args, **kwargs)
    finally:
        _is_making_output = False

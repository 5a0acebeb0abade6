"""Tells a name that matches a secret of the configuration by chance from one that leaks it.

The host refuses a name that holds the text of a secret which the guest has read. But the SDK reads that text to make
an output of it, and a password such as `postgres` is a fine name for a resource.
"""

import contextlib
import json
import os

from wit_world.imports import code, types, wire

from ..core import host

# The texts in the secrets that have been read from the configuration. It is an ordered set.
_secrets: dict[str, None] = {}

# Whether the program's own code has had any secret's text.
_has_opened_secret = False


def texts_in(value: object) -> list[str]:
    """The strings, numbers and keys in plain data, as text."""
    texts = []
    seen = set()
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            # A text with a lone surrogate cannot reach the host, so the host knows no such secret.
            with contextlib.suppress(UnicodeEncodeError):
                texts.append(host.plain_text(part))
        elif isinstance(part, (int, float)) and not isinstance(part, bool):
            texts.append(str(part).removesuffix(".0"))
        elif isinstance(part, (dict, list, tuple)) and id(part) not in seen:
            seen.add(id(part))
            pending.extend([*dict.keys(part), *dict.values(part)] if isinstance(part, dict) else part)
    return texts


def note_secret_read(text: str) -> None:
    _secrets[text] = None
    # Only a structured secret is JSON.
    with contextlib.suppress(ValueError):
        _secrets.update(dict.fromkeys(texts_in(json.loads(text))))


def note_secret_opened() -> None:
    global _has_opened_secret
    _has_opened_secret = True


def excuse_chance_matches(names: list[object], declared: types.Site) -> None:
    """Lets a secret stay in a name if the program cannot have got it from there, or has it in its source too."""
    for secret in list(_secrets):
        if not any(isinstance(name, str) and secret in name for name in names):
            continue
        source = code.read(os.path.join(host.source_root, declared.file)) or b""
        if not _has_opened_secret or secret.encode() in source:
            wire.reveal([secret])
            del _secrets[secret]

"""`google.protobuf.struct_pb2`. These hold plain Python values, since nearly all that the SDK sends is made of them."""

import struct
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, MutableSequence
from typing import Any, Self

from .wire import delimited, read_fields

type Plain = None | bool | float | str | Struct | ListValue

NULL_VALUE = 0

_DOUBLE = struct.Struct("<d")

# The fields of a `Value`, by the type that each holds here.
_KINDS = {
    type(None): "null_value",
    float: "number_value",
    str: "string_value",
    bool: "bool_value",
}


def _plain(value: object) -> Plain:
    if type(value) in _KINDS:
        return value  # type: ignore[return-value]
    # A member of an enumeration is sent as its value.
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return float(value)
    if isinstance(value, (dict, Struct)):
        made = Struct()
        made.update(value)
        return made
    if isinstance(value, (list, tuple, ListValue)):
        items = ListValue()
        items.extend(value)
        return items
    raise ValueError("Unexpected type")


def _encode(value: Plain) -> bytes:
    if isinstance(value, str):
        return delimited(b"\x1a", value.encode())
    if isinstance(value, bool):
        return b"\x20\x01" if value else b"\x20\x00"
    if isinstance(value, float):
        return b"\x11" + _DOUBLE.pack(value)
    if value is None:
        return b"\x08\x00"
    return delimited(b"\x2a" if type(value) is Struct else b"\x32", value.SerializeToString())


def _decode(data: bytes) -> Plain:
    for number, field in read_fields(data):
        match number:
            case 2:
                return float(_DOUBLE.unpack(field)[0])
            case 3:
                return str(field, "utf-8")
            case 4:
                return bool(field)
            case 5:
                return Struct.FromString(field)
            case 6:
                return ListValue.FromString(field)
    return None


@MutableMapping.register
class Struct:
    __slots__ = ("_entries",)

    def __init__(self, fields: Mapping[str, Value] | None = None) -> None:
        self._entries: dict[str, Plain] = {key: value.plain for key, value in fields.items()} if fields else {}

    def __setitem__(self, key: str, value: object) -> None:
        if type(key) is not str:
            if not isinstance(key, str):
                raise TypeError(f"a key must be a str, not {type(key).__name__}")
            key = str.__str__(key)
        self._entries[key] = _plain(value)

    def __getitem__(self, key: str) -> Plain:
        if key not in self._entries:
            raise ValueError("Value not set")
        return self._entries[key]

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Struct) and other._entries == self._entries

    def __repr__(self) -> str:
        return repr(self._entries)

    def keys(self) -> Iterable[str]:
        return self._entries.keys()

    def values(self) -> list[Plain]:
        return list(self._entries.values())

    def items(self) -> list[tuple[str, Plain]]:
        return list(self._entries.items())

    def update(self, entries: dict[str, Any] | Struct) -> None:
        for key, value in entries.items():
            self[key] = value

    @property
    def fields(self) -> Mapping[str, Value]:
        return {key: Value.of(value) for key, value in self._entries.items()}

    def SerializeToString(self) -> bytes:
        return b"".join(
            [
                delimited(b"\x0a", delimited(b"\x0a", key.encode()) + delimited(b"\x12", _encode(value)))
                for key, value in self._entries.items()
            ]
        )

    @classmethod
    def FromString(cls, data: bytes) -> Self:
        made = cls()
        for _, entry in read_fields(data):
            parts = dict(read_fields(entry))
            made._entries[parts.get(1, b"").decode()] = _decode(parts.get(2, b""))
        return made


@MutableSequence.register
class ListValue:
    __slots__ = ("_items",)

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._items: list[Plain] = [value.plain for value in values]

    def __getitem__(self, index: int) -> Plain:
        return self._items[index]

    def __iter__(self) -> Iterator[Plain]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ListValue) and other._items == self._items

    def __repr__(self) -> str:
        return repr(self._items)

    def extend(self, items: Iterable[object]) -> None:
        self._items.extend(map(_plain, items))

    @property
    def values(self) -> list[Value]:
        return [Value.of(item) for item in self._items]

    def SerializeToString(self) -> bytes:
        return b"".join([delimited(b"\x0a", _encode(item)) for item in self._items])

    @classmethod
    def FromString(cls, data: bytes) -> Self:
        made = cls()
        made._items = [_decode(item) for _, item in read_fields(data)]
        return made


class Value:
    __slots__ = ("kind", "plain")

    def __init__(self, **field: object) -> None:
        self.kind: str | None = None
        self.plain: Plain = None
        for kind, value in field.items():
            if kind not in _DEFAULTS:
                raise ValueError(f'Protocol message Value has no "{kind}" field.')
            self.kind = kind
            self.plain = None if kind == "null_value" else _plain(value)

    @classmethod
    def of(cls, plain: Plain) -> Self:
        made = cls()
        made.kind = _KINDS.get(type(plain)) or ("struct_value" if type(plain) is Struct else "list_value")
        made.plain = plain
        return made

    def __getattr__(self, kind: str) -> object:
        if kind not in _DEFAULTS:
            raise AttributeError(kind)
        return self.plain if kind == self.kind and kind != "null_value" else _DEFAULTS[kind]()

    def WhichOneof(self, _group: str) -> str | None:
        return self.kind

    def HasField(self, kind: str) -> bool:
        return kind == self.kind

    def SerializeToString(self) -> bytes:
        return b"" if self.kind is None else _encode(self.plain)

    @classmethod
    def FromString(cls, data: bytes) -> Self:
        return cls.of(_decode(data)) if data else cls()


_DEFAULTS: dict[str, type] = {
    "null_value": int,
    "number_value": float,
    "string_value": str,
    "bool_value": bool,
    "struct_value": Struct,
    "list_value": ListValue,
}

"""One field of a message: its values in Python, and on the wire."""

import functools
import operator
import struct
from collections.abc import Iterator
from typing import Any

from . import values, wire

# The numbers of `FieldDescriptorProto.Type`. The SDK's other types are all varints.
DOUBLE = 1
BOOL = 8
STRING = 9
MESSAGE = 11
BYTES = 12

_REPEATED = 3
_ZEROS = {DOUBLE: 0.0, BOOL: False, STRING: "", BYTES: b""}

# The top-level class of each message, by its full name.
classes: dict[str, Any] = {
    ".google.protobuf.ListValue": values.ListValue,
    ".google.protobuf.Struct": values.Struct,
    ".google.protobuf.Value": values.Value,
}


def _class_named(name: str) -> Any:
    outer, _, inner = name.rpartition(".")
    return classes.get(name) or getattr(_class_named(outer), inner)


class Field:
    def __init__(self, descriptor: bytes) -> None:
        parts = dict(wire.read_fields(descriptor))
        self.name: str = parts[1].decode()
        self.number: int = parts[3]
        self.is_repeated = parts.get(4) == _REPEATED
        self.type: int = parts[5]
        self._type_name = parts.get(6, b"").decode()
        # A field that is `optional` has a group of its own.
        self.oneof: int | None = parts.get(9)
        kind = {DOUBLE: wire.FIXED_64, STRING: wire.DELIMITED, MESSAGE: wire.DELIMITED, BYTES: wire.DELIMITED}
        self._kind = kind.get(self.type, wire.VARINT)
        self._tag = wire.varint(self.number << 3 | self._kind)

    @functools.cached_property
    def message(self) -> Any:
        return _class_named(self._type_name)

    @functools.cached_property
    def entry(self) -> tuple[Field, Field] | None:
        """The fields of a key and of a value, if this is a map."""
        if self.is_repeated and self.type == MESSAGE and hasattr(self.message, "schema"):
            schema = self.message.schema()
            if schema.is_map_entry:
                return schema.by_number[1], schema.by_number[2]
        return None

    def default(self) -> Any:
        if self.is_repeated:
            return {} if self.entry else []
        return self.message() if self.type == MESSAGE else _ZEROS.get(self.type, 0)

    def check(self, value: Any) -> Any:
        """Returns the value as a message keeps it, or raises `TypeError` as protobuf does."""
        if self.entry:
            return {self.entry[0].check(key): self.entry[1].check(item) for key, item in value.items()}
        return [self._check_one(item) for item in value] if self.is_repeated else self._check_one(value)

    def _check_one(self, value: Any) -> Any:
        if self.type == MESSAGE and isinstance(value, dict):
            if self.message is not values.Struct:
                return self.message(**value)
            made = values.Struct()
            made.update(value)
            return made
        if self.type == STRING and isinstance(value, (str, bytes)):
            return str.__str__(value) if isinstance(value, str) else value.decode()
        if self.type == DOUBLE and isinstance(value, (int, float)):
            return float(value)
        if self._kind == wire.VARINT and isinstance(value, int):
            return bool(value) if self.type == BOOL else operator.index(value)
        if self.type in (BYTES, MESSAGE) and isinstance(value, bytes if self.type == BYTES else self.message):
            return value
        raise TypeError(f"`{self.name}` cannot be of the type {type(value).__name__}")

    def encode(self, value: Any) -> bytes:
        if self.entry:
            keys, items = self.entry
            entries = (keys.encode(key) + items.encode(item) for key, item in value.items())
            return b"".join([wire.delimited(self._tag, entry) for entry in entries])
        if self.is_repeated:
            return b"".join([self._encode_one(self._check_one(item)) for item in value])
        return self._encode_one(value) if self.type == MESSAGE or value or self.oneof is not None else b""

    def _encode_one(self, value: Any) -> bytes:
        if self._kind == wire.VARINT:
            return self._tag + wire.varint(value)
        if self.type == DOUBLE:
            return self._tag + struct.pack("<d", value)
        if self.type == MESSAGE:
            return wire.delimited(self._tag, value.SerializeToString())
        return wire.delimited(self._tag, value.encode() if self.type == STRING else value)

    def decode_into(self, found: dict[str, Any], data: Any) -> None:
        if self.entry:
            entry = self.message.FromString(data)
            found.setdefault(self.name, {})[entry.key] = entry.value
        elif self.is_repeated:
            is_packed = self._kind == wire.VARINT and isinstance(data, bytes)
            found.setdefault(self.name, []).extend(map(self._decode_one, _unpack(data) if is_packed else [data]))
        else:
            found[self.name] = self._decode_one(data)

    def _decode_one(self, data: Any) -> Any:
        if self.type == STRING:
            return data.decode()
        if self.type == MESSAGE:
            return self.message.FromString(data)
        if self.type == DOUBLE:
            return struct.unpack("<d", data)[0]
        if self.type == BYTES:
            return data
        return bool(data) if self.type == BOOL else data - (data >> 63 << 64)


def _unpack(data: bytes) -> Iterator[int]:
    offset = 0
    while offset < len(data):
        number, offset = wire.read_varint(data, offset)
        yield number

"""Protobuf's wire format."""

from collections.abc import Iterator
from typing import Any

VARINT = 0
FIXED_64 = 1
DELIMITED = 2

_ONE_BYTE = [bytes([number]) for number in range(128)]


def varint(number: int) -> bytes:
    if 0 <= number < 128:
        return _ONE_BYTE[number]
    number &= 2**64 - 1
    encoded = bytearray()
    while number >= 128:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def delimited(tag: bytes, payload: bytes) -> bytes:
    return tag + varint(len(payload)) + payload


def read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Returns the number, and the offset after it."""
    number = data[offset]
    if number < 128:
        return number, offset + 1
    number = 0
    shift = 0
    while True:
        byte = data[offset]
        offset += 1
        number |= (byte & 127) << shift
        if byte < 128:
            return number, offset
        shift += 7


def read_fields(data: bytes) -> Iterator[tuple[int, Any]]:
    """Each field's number, with an `int` if it is a varint and with its bytes otherwise."""
    offset = 0
    while offset < len(data):
        tag, offset = read_varint(data, offset)
        kind = tag & 7
        if kind == VARINT:
            number, offset = read_varint(data, offset)
            yield tag >> 3, number
            continue
        if kind == DELIMITED:
            length, offset = read_varint(data, offset)
        else:
            length = 8 if kind == FIXED_64 else 4
        yield tag >> 3, data[offset : offset + length]
        offset += length

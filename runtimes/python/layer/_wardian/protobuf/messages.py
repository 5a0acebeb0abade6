"""The classes of messages and enumerations. A class reads its descriptor when it is first used."""

from typing import Any, ClassVar, Self

from .fields import MESSAGE, Field, classes
from .wire import read_fields


class Enumeration:
    """Its values are plain integers, and are its attributes."""

    ValueType = int
    V = int

    def __init__(self, descriptor: bytes) -> None:
        self.name = ""
        self.members: dict[str, int] = {}
        for number, part in read_fields(descriptor):
            if number == 1:
                self.name = part.decode()
            elif number == 2:
                member = dict(read_fields(part))
                self.members[member[1].decode()] = member.get(2, 0)
        vars(self).update(self.members)

    def Value(self, name: str) -> int:
        return self.members[name]

    def Name(self, number: int) -> str:
        return next(name for name, value in self.members.items() if value == number)


class Schema:
    def __init__(self, descriptor: bytes) -> None:
        self.by_name: dict[str, Field] = {}
        self.by_number: dict[int, Field] = {}
        self.nested: dict[str, Any] = {}
        self.is_map_entry = False
        for number, part in read_fields(descriptor):
            match number:
                case 2:
                    field = Field(part)
                    self.by_name[field.name] = field
                    self.by_number[field.number] = field
                case 3:
                    self.nested.update(_message_names(part))
                case 4:
                    self.nested.update(_enumeration_names(part))
                case 7:
                    self.is_map_entry = bool(dict(read_fields(part)).get(7))


class _MessageClass(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_") or name not in cls.schema().nested:
            raise AttributeError(f"type object {cls.__name__!r} has no attribute {name!r}")
        return cls.schema().nested[name]


class Message(metaclass=_MessageClass):
    """The fields that are set are in the instance's dictionary."""

    # A message in `_unset` has been read and not set. It counts as set once it has been filled.
    __slots__ = ("__dict__", "_unset")

    _unset: dict[str, Any]
    _descriptor: ClassVar[bytes] = b""
    _schema: ClassVar[Schema | None] = None

    def __init__(self, **values: Any) -> None:
        object.__setattr__(self, "_unset", {})
        for name, value in values.items():
            if value is not None:
                setattr(self, name, value)

    @classmethod
    def schema(cls) -> Schema:
        if cls._schema is None:
            cls._schema = Schema(cls._descriptor)
        return cls._schema

    def _field(self, name: str) -> Field:
        field = self.schema().by_name.get(name)
        if field is None:
            raise AttributeError(f'Protocol message {type(self).__name__} has no "{name}" field.')
        return field

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._field(name)
        if field.oneof is not None:
            for other in self.schema().by_name.values():
                if other.oneof == field.oneof:
                    self.__dict__.pop(other.name, None)
        self.__dict__[name] = field.check(value)

    def __getattr__(self, name: str) -> Any:
        field = self._field(name)
        if field.is_repeated:
            return self.__dict__.setdefault(name, field.default())
        return self._unset.setdefault(name, field.default()) if field.type == MESSAGE else field.default()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._set_fields()})"

    def _set_fields(self) -> dict[str, Any]:
        return {name: value for name, value in self._unset.items() if value.SerializeToString()} | self.__dict__

    def HasField(self, name: str) -> bool:
        return name in self._set_fields()

    def CopyFrom(self, other: Self) -> None:
        self.__dict__.clear()
        self.__dict__.update(self.FromString(other.SerializeToString()).__dict__)

    def SerializeToString(self) -> bytes:
        fields = self.schema().by_name
        return b"".join([fields[name].encode(value) for name, value in self._set_fields().items()])

    @classmethod
    def FromString(cls, data: bytes) -> Self:
        made = cls()
        fields = cls.schema().by_number
        for number, part in read_fields(data):
            if number in fields:
                fields[number].decode_into(made.__dict__, part)
        return made


class Empty(Message):
    __slots__ = ()


classes[".google.protobuf.Empty"] = Empty


def _message_names(descriptor: bytes) -> dict[str, Any]:
    name = next(part for number, part in read_fields(descriptor) if number == 1).decode()
    return {name: _MessageClass(name, (Message,), {"__slots__": (), "_descriptor": descriptor, "_schema": None})}


def _enumeration_names(descriptor: bytes) -> dict[str, Any]:
    enumeration = Enumeration(descriptor)
    return {enumeration.name: enumeration, **enumeration.members}


def define_file(descriptor: bytes) -> dict[str, Any]:
    """The top-level names of a `.proto` file, from its `FileDescriptorProto`."""
    package = ""
    names: dict[str, Any] = {}
    for number, part in read_fields(descriptor):
        match number:
            case 2:
                package = part.decode()
            case 4:
                names.update(_message_names(part))
            case 5:
                names.update(_enumeration_names(part))
    classes.update({f".{package}.{name}": value for name, value in names.items() if isinstance(value, type)})
    return names

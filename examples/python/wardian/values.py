"""Python's values, to and from the contract's flat lists of nodes."""

from collections.abc import Iterator
from dataclasses import dataclass

from wit_world.imports import types as wit


@dataclass(frozen=True)
class Unknown:
    source: wit.UnknownSource | None = None


@dataclass(frozen=True)
class Marks:
    secret: bool = False
    depends: frozenset[int] = frozenset()

    def __or__(self, other: "Marks") -> "Marks":
        return Marks(self.secret or other.secret, self.depends | other.depends)


@dataclass(frozen=True)
class Marked:
    value: object
    marks: Marks


@dataclass(frozen=True)
class Opaque:
    """An asset, an archive or a reference, which can only be passed on."""

    node: wit.Node
    members: tuple[object, ...] = ()


def encode(value: object) -> list[wit.Node]:
    match value:
        case None:
            return [wit.Node_Null()]
        case bool():
            return [wit.Node_Bool(value)]
        case int() | float():
            return [wit.Node_Number(float(value))]
        case str():
            return [wit.Node_Text(value)]
        case bytes():
            return [wit.Node_Bytes(value)]
        case list():
            return [wit.Node_List(len(value)), *(node for item in value for node in encode(item))]
        case dict():
            return [wit.Node_Map([str(key) for key in value]), *encode(list(value.values()))[1:]]
        case Unknown():
            return [wit.Node_Unknown()]
        case Marked(inner, Marks(secret, depends)):
            return [wit.Node_Depends(sorted(depends)), *([wit.Node_Secret()] if secret else []), *encode(inner)]
        case Opaque(node, members):
            return [node, *encode(list(members))[1:]]
    raise TypeError(f"a `{type(value).__name__}` cannot be sent to the engine")


def decode(nodes: Iterator[wit.Node]) -> object:
    match node := next(nodes):
        case wit.Node_Null():
            return None
        case wit.Node_Bool(value) | wit.Node_Number(value) | wit.Node_Text(value) | wit.Node_Bytes(value):
            return value
        case wit.Node_List(count):
            return [decode(nodes) for _ in range(count)]
        case wit.Node_Map(keys):
            return {key: decode(nodes) for key in keys}
        case wit.Node_Unknown():
            return Unknown()
        case wit.Node_Secret():
            return Marked(decode(nodes), Marks(secret=True))
        case wit.Node_Depends(entities):
            return Marked(decode(nodes), Marks(depends=frozenset(entities)))
        case wit.Node_ArchiveOf(names):
            return Opaque(node, tuple(decode(nodes) for _ in names))
    return Opaque(node)


def reveal(value: object) -> Marked:
    """Lifts every mark to the top. If any part is unknown, the whole is."""
    marks, unknowns = Marks(), []

    def strip(part: object) -> object:
        nonlocal marks
        match part:
            case Marked():
                marks |= part.marks
                return strip(part.value)
            case list():
                return [strip(item) for item in part]
            case dict():
                return {key: strip(item) for key, item in part.items()}
            case Unknown():
                unknowns.append(part)
        return part

    plain = strip(value)
    return Marked(unknowns[0] if unknowns else plain, marks)

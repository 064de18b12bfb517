"""The few closed shapes that strict modes can express."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Scalar:
    type: str
    enum: tuple[Any, ...] | None = None
    constraints: Mapping[str, Any] = field(default_factory=dict)
    description: str = ""


@dataclass(frozen=True, slots=True)
class Array:
    items: "Value"
    constraints: Mapping[str, Any]
    description: str = ""


@dataclass(frozen=True, slots=True)
class Object:
    """`gaps` are the optional properties for which a null on the wire means "left out"."""

    properties: Mapping[str, "Value"]
    required: frozenset[str]
    gaps: frozenset[str]
    constraints: Mapping[str, Any]
    description: str = ""


@dataclass(frozen=True, slots=True)
class Recursion:
    """A use of a definition that contains itself. Every other definition is written out."""

    name: str


Shape = Scalar | Array | Object | Recursion


@dataclass(frozen=True, slots=True)
class Value:
    """A place that takes any one of `shapes`."""

    shapes: tuple[Shape, ...]
    description: str = ""


@dataclass(frozen=True, slots=True)
class Parameters:
    root: Object
    recursive: Mapping[str, Value]

    def resolve(self, value: Value) -> Iterator[Scalar | Array | Object]:
        for shape in value.shapes:
            if isinstance(shape, Recursion):
                yield from self.resolve(self.recursive[shape.name])
            else:
                yield shape

    def values(self) -> Iterator[Value]:
        pending = [Value((self.root,)), *self.recursive.values()]
        while pending:
            value = pending.pop()
            yield value
            for shape in value.shapes:
                if isinstance(shape, Array):
                    pending.append(shape.items)
                elif isinstance(shape, Object):
                    pending.extend(shape.properties.values())

    def shapes(self) -> Iterator[Shape]:
        return (shape for value in self.values() for shape in value.shapes)

    def objects(self) -> Iterator[Object]:
        return (shape for shape in self.shapes() if isinstance(shape, Object))


def json_type(value: object) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "boolean"
        case int():
            return "integer"
        case float():
            return "integer" if value.is_integer() else "number"
        case str():
            return "string"
        case list():
            return "array"
    return "object"


def has_type(value: object, kind: str) -> bool:
    found = json_type(value)
    return found == kind or (found, kind) == ("integer", "number")

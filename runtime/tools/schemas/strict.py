"""Writes closed shapes as the JSON Schema that a provider's strict mode takes."""

from dataclasses import replace

from runtime.tools.schemas.dialects import Cost, Dialect
from runtime.tools.schemas.keywords import DEFS, Node, walk, with_note
from runtime.tools.schemas.shapes import (
    Array,
    Object,
    Parameters,
    Recursion,
    Scalar,
    Shape,
    Value,
)

_NULL = Scalar("null")


def strict_form(parameters: Parameters, dialect: Dialect) -> Node:
    schema = _shape(parameters.root, dialect)
    if parameters.recursive:
        schema["$defs"] = {name: _value(v, dialect) for name, v in parameters.recursive.items()}
    return schema


def cost_of(schema: Node) -> Cost:
    nodes = list(walk(schema))
    optional = sum(len(n["properties"]) - len(n["required"]) for n in nodes if "properties" in n)
    return Cost(1, optional, sum("anyOf" in node for node in nodes))


def _value(value: Value, dialect: Dialect) -> Node:
    match _joined_enums(value.shapes):
        case [Recursion() as only] if value.description:
            # Nothing may stand beside a reference.
            node = {"anyOf": [_shape(only, dialect)]}
            return {**node, "description": value.description}
        case [only]:
            written = _shape(only, dialect)
        case [Scalar() as scalar, other] if other == _NULL and dialect.all_required:
            written = _shape(scalar, dialect) | {"type": [scalar.type, "null"]}
            if scalar.enum:
                written["enum"] = [*scalar.enum, None]
        case shapes:
            written = {"anyOf": [_shape(shape, dialect) for shape in shapes]}
    if description := f"{value.description} {written.get('description', '')}".strip():
        written["description"] = description
    return written


def _joined_enums(shapes: tuple[Shape, ...]) -> list[Shape]:
    """A union of bare constants is one enum, which costs nothing from the allowance of unions."""
    joined: list[Shape] = []
    for shape in shapes:
        last = joined[-1] if joined else None
        if (
            isinstance(shape, Scalar)
            and isinstance(last, Scalar)
            and (shape.type, shape.description) == (last.type, last.description)
            and shape.enum
            and last.enum
        ):
            joined[-1] = replace(last, enum=tuple(dict.fromkeys(last.enum + shape.enum)))
        else:
            joined.append(shape)
    return joined


def _shape(shape: Shape, dialect: Dialect) -> Node:
    node: Node
    match shape:
        case Recursion():
            return {"$ref": DEFS + shape.name}
        case Scalar():
            node = {"type": shape.type} | ({"enum": list(shape.enum)} if shape.enum else {})
        case Array():
            node = {"type": "array", "items": _value(shape.items, dialect)}
        case Object():
            node = _object(shape, dialect)
    refused = {k: v for k, v in shape.constraints.items() if not dialect.takes(k, v)}
    node |= {k: v for k, v in shape.constraints.items() if k not in refused}
    if description := with_note(shape.description, refused):
        node["description"] = description
    return node


def _object(shape: Object, dialect: Dialect) -> Node:
    properties = {}
    for name, value in shape.properties.items():
        shapes = (*value.shapes, _NULL) if name in shape.gaps else value.shapes
        properties[name] = _value(replace(value, shapes=shapes), dialect)
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if dialect.all_required or name in shape.required],
        "additionalProperties": False,
    }

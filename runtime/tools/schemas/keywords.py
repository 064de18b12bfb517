"""Where subschemas live in JSON Schema, so that a parameter named "type" is left alone."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from runtime.formats.errors import InputError

Node = dict[str, Any]
Schema = Node | bool

DEFS = "#/$defs/"

ONE_SCHEMA = frozenset(
    {"items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"}
    | {"unevaluatedItems", "unevaluatedProperties"}
)
SCHEMA_LISTS = frozenset({"allOf", "anyOf", "oneOf", "prefixItems"})
SCHEMA_MAPS = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs"})

ANNOTATIONS = frozenset({"title", "description", "default", "examples", "deprecated"})
_NUMBER = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
CONSTRAINTS = {
    "string": ("minLength", "maxLength", "pattern", "format", "contentEncoding"),
    "number": _NUMBER,
    "integer": _NUMBER,
    "array": ("minItems", "maxItems", "uniqueItems"),
    "object": ("minProperties", "maxProperties", "propertyNames"),
    "boolean": (),
    "null": (),
}
# Keywords that only mean something together.
RULES = (
    ("if", "then", "else"),
    ("contains", "minContains", "maxContains"),
    ("not",),
    ("dependentRequired",),
    ("dependentSchemas",),
)
KNOWN = frozenset({"$ref", "type", "enum", "const", "required"}).union(
    ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS, ANNOTATIONS, *CONSTRAINTS.values(), *RULES
)


class SchemaError(InputError):
    """A schema that cannot describe a tool's parameters."""


class NoStrictForm(Exception):
    """The message says why strict mode would refuse the schema or narrow it."""


def map_children(node: Node, change: Callable[[Schema], Schema]) -> Node:
    changed = dict(node)
    for keyword, value in node.items():
        if keyword in ONE_SCHEMA:
            changed[keyword] = change(value)
        elif keyword in SCHEMA_LISTS:
            changed[keyword] = [change(child) for child in value]
        elif keyword in SCHEMA_MAPS:
            changed[keyword] = {name: change(child) for name, child in value.items()}
    return changed


def walk(schema: Schema) -> Iterator[Node]:
    """A schema and every subschema in it. References are not followed."""
    pending = [schema]
    while pending:
        node = pending.pop()
        if isinstance(node, bool):
            continue
        yield node
        for keyword, value in node.items():
            if keyword in ONE_SCHEMA:
                pending.append(value)
            elif keyword in SCHEMA_LISTS:
                pending.extend(value)
            elif keyword in SCHEMA_MAPS:
                pending.extend(value.values())


def reachable(schema: Schema, defs: Mapping[str, Schema]) -> dict[str, Schema]:
    """The definitions that a schema uses, directly or not."""
    found: dict[str, Schema] = {}
    pending = [schema]
    while pending:
        for node in walk(pending.pop()):
            name = node.get("$ref", "").removeprefix(DEFS)
            if name and name not in found:
                found[name] = defs[name]
                pending.append(defs[name])
    return found


def property_names(schema: Schema) -> set[str]:
    names: set[str] = set()
    for node in walk(schema):
        dependent = node.get("dependentRequired", {})
        names.update(node.get("properties", ()), node.get("required", ()))
        names.update(node.get("dependentSchemas", ()), dependent, *dependent.values())
    return names


def with_note(description: str, keywords: Mapping[str, Any]) -> str:
    """Tell the model in words what the provider will not take as keywords."""
    if not keywords:
        return description
    notes = "; ".join(f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in keywords.items())
    return f"{description} ({notes})".lstrip()

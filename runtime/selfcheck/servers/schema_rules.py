"""What the real APIs refuse in a tool's schema. It shares no code with the adapter it checks."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from jsonschema import Draft202012Validator

Json = dict[str, Any]

_COMMON = {"type", "description", "title", "enum", "const", "anyOf", "$ref", "$defs", "items"}
_COMMON |= {"properties", "required", "additionalProperties", "pattern", "format", "minItems"}
_OPENAI_STRICT = _COMMON | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
_OPENAI_STRICT |= {"multipleOf", "maxItems"}
_ANTHROPIC_STRICT = _COMMON | {"default", "allOf"}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_LOOKAROUND = re.compile(r"\(\?<?[=!]")


def openai_schema_faults(schema: Json, strict: bool) -> Iterator[str]:
    yield from _general_faults(schema, ("anyOf", "oneOf", "allOf", "enum", "not"))
    for node, depth in _nodes(schema):
        if _is(node, "object") and "properties" not in node:
            yield "object schema missing properties"
        if _is(node, "array") and "items" not in node:
            yield "array schema missing items"
        if not strict:
            continue
        yield from _strict_faults(node, _OPENAI_STRICT, _FORMATS)
        if set(node.get("required", ())) != set(node.get("properties", ())):
            yield "'required' must include every key in properties"
        if "$ref" in node and len(node) > 1:
            yield "$ref cannot have other keywords"
        if _is(node, "object") and depth >= 10:
            yield "more than 10 levels of nesting"
    if strict and sum(len(node.get("enum", ())) for node, _ in _nodes(schema)) > 1000:
        yield "more than 1000 enum values"


def anthropic_schema_faults(schema: Json, strict: bool) -> Iterator[str]:
    yield from _general_faults(schema, ("anyOf", "oneOf", "allOf"))
    for node, _ in _nodes(schema):
        if not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", k) for k in node.get("properties", ())):
            yield "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"
        if not strict:
            continue
        yield from _strict_faults(node, _ANTHROPIC_STRICT, _FORMATS | {"uri"})
        if node.get("minItems", 0) > 1:
            yield "'minItems' other than 0 or 1 is not supported"
        if "anyOf" in node and node.keys() - {"anyOf", "title", "description"}:
            yield "'anyOf' cannot stand beside other keywords"
    if strict and _is_recursive(schema, schema, ()):
        yield "recursive schemas are not supported"


def anthropic_allowance_faults(strict_schemas: Sequence[Json]) -> Iterator[str]:
    nodes = [node for schema in strict_schemas for node, _ in _nodes(schema)]
    if len(strict_schemas) > 20:
        yield "Too many strict tools"
    if sum(len(n.get("properties", ())) - len(n.get("required", ())) for n in nodes) > 24:
        yield "Schemas contain too many optional parameters"
    if sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes) > 16:
        yield "Schemas contain too many parameters with union types"


def _general_faults(schema: Json, refused_at_root: Sequence[str]) -> Iterator[str]:
    if not Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema):
        yield "it must match JSON Schema draft 2020-12"
    if schema.get("type") != "object" or schema.keys() & set(refused_at_root):
        yield f"the top level must have type 'object' and none of {refused_at_root}"
    defined = {"#", *(f"#/$defs/{name}" for name in schema.get("$defs", ()))}
    for node, _ in _nodes(schema):
        if node.get("$ref", "#") not in defined:
            yield f"the reference {node['$ref']} is not a top-level definition"


def _strict_faults(node: Json, keywords: set[str], formats: set[str]) -> Iterator[str]:
    yield from (f"'{keyword}' is not permitted" for keyword in node.keys() - keywords)
    if not node.keys() & {"type", "anyOf", "$ref"}:
        yield "schema must have a 'type' key"
    if _is(node, "object") and node.get("additionalProperties") is not False:
        yield "'additionalProperties' is required to be supplied and to be false"
    if "format" in node and node["format"] not in formats:
        yield f"'{node['format']}' is not a valid format"
    if _LOOKAROUND.search(node.get("pattern", "")):
        yield "regex lookaround is not supported"
    if any(isinstance(member, dict | list) for member in node.get("enum", ())):
        yield "enum values must be simple"


def _is(node: Json, kind: str) -> bool:
    declared = node.get("type")
    return kind in declared if isinstance(declared, list) else declared == kind


def _nodes(node: object, depth: int = 0) -> Iterator[tuple[Json, int]]:
    """Each subschema, with the number of objects around it."""
    if not isinstance(node, dict):
        return
    yield node, depth
    for child in node.get("properties", {}).values():
        yield from _nodes(child, depth + 1)
    lists = (node.get(keyword, ()) for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"))
    for child in (node.get("items"), node.get("additionalProperties"), *chain(*lists)):
        yield from _nodes(child, depth)
    for child in node.get("$defs", {}).values():
        yield from _nodes(child)


def _is_recursive(node: Json, root: Json, trail: tuple[str, ...]) -> bool:
    for inner, _ in _nodes({key: value for key, value in node.items() if key != "$defs"}):
        if name := inner.get("$ref", "").removeprefix("#/$defs/"):
            target = root.get("$defs", {}).get(name, root)
            if name in trail or _is_recursive(target, root, (*trail, name)):
                return True
    return False

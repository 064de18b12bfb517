"""Multiplies out `$ref`, `allOf`, `anyOf` and `oneOf` into a flat list of alternatives.

Together the alternatives accept everything that the schema does, and sometimes more: the
original has the last word when a call is checked. In an alternative, `allOf` holds only the
rules that could not be merged, such as `if`/`then`.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from runtime.tools.schemas.keywords import (
    ANNOTATIONS,
    DEFS,
    RULES,
    Node,
    NoStrictForm,
    Schema,
    SchemaError,
)

MAX_ALTERNATIVES = 500

_COMBINING = frozenset({"$ref", "allOf", "anyOf", "oneOf"}).union(*RULES)


def alternatives(
    schema: Schema, defs: Mapping[str, Schema], trail: tuple[str, ...] = ()
) -> list[Node]:
    if isinstance(schema, bool):
        return [{}] if schema else []
    choices = [alternatives(part, defs, trail) for part in schema.get("allOf", ())]
    if "$ref" in schema:
        name = schema["$ref"].removeprefix(DEFS)
        if name in trail:
            raise SchemaError(f"the definition {name!r} is defined as itself.")
        choices.append(alternatives(defs[name], defs, (*trail, name)))
    for keyword in ("anyOf", "oneOf"):
        if keyword in schema:
            choices.append([a for arm in schema[keyword] for a in alternatives(arm, defs, trail)])
    found = [_own_keywords(schema)]
    for choice in choices:
        if len(found) * len(choice) > MAX_ALTERNATIVES:
            raise NoStrictForm(f"it combines into more than {MAX_ALTERNATIVES} alternatives")
        found = [_both(first, second) for first in found for second in choice]
    return [node for node in found if node.get("type") != [] and node.get("enum") != []]


def is_open(node: Node) -> bool:
    """Whether an object means to take keys that it does not list.

    JSON Schema allows unlisted keys by default, but an object that lists its properties and
    says nothing of others is read as its authors mean it: those are the parameters.
    """
    if node.get("patternProperties"):
        return True
    extra = node.get("additionalProperties", node.get("unevaluatedProperties"))
    listed = node.get("properties", {})
    if extra is None:
        return not listed or node.get("minProperties", 0) > len(listed)
    return extra is not False


def one_object(options: list[Node]) -> Node:
    """The one object that stands for a tool's parameters: no provider takes a union there."""
    objects = [node for node in options if "object" in node.get("type", ["object"])]
    if not objects:
        raise SchemaError("a tool's parameters must be an object, and this schema allows none.")
    if len(objects) == 1:
        return {**objects[0], "type": ["object"]}
    properties: dict[str, list[Schema]] = {}
    for node in objects:
        for name, schema in node.get("properties", {}).items():
            properties.setdefault(name, []).append(schema)
    forms = "; ".join(distinct(map(_summary, objects)))
    merged: Node = {
        "type": ["object"],
        "description": f"Use one of these forms: {forms}.",
        "properties": {name: _either(schemas) for name, schemas in properties.items()},
        "required": [n for n in properties if all(n in o.get("required", ()) for o in objects)],
    }
    if any(is_open(node) or _has_unlisted_parts(node) for node in objects):
        merged["additionalProperties"] = True
    return merged


def distinct(values: Iterable[Any]) -> list[Any]:
    """By their JSON, since Python holds that 1 == True."""
    return list({json.dumps(value, sort_keys=True): value for value in values}.values())


def _own_keywords(schema: Node) -> Node:
    node = {key: value for key, value in schema.items() if key not in _COMBINING}
    if isinstance(node.get("type"), str):
        node["type"] = [node["type"]]
    if "const" in node:
        node["enum"] = [node.pop("const")]
    rules = [{key: schema[key] for key in group if key in schema} for group in RULES]
    if any(rules):
        node["allOf"] = [rule for rule in rules if rule]
    return node


def _both(first: Node, second: Node) -> Node:
    merged = {**second, **first}
    leftover = []
    for keyword in sorted(first.keys() & second.keys() - ANNOTATIONS):
        a, b = first[keyword], second[keyword]
        match keyword:
            case "type":
                merged[keyword] = [t for t in distinct(a + b) if _allows(a, t) and _allows(b, t)]
            case "enum":
                merged[keyword] = [value for value in a if value in b]
            case "required" | "allOf":
                merged[keyword] = distinct(a + b)
            case "properties" | "patternProperties":
                merged[keyword] = a | b | {n: _all(a[n], b[n]) for n in a if n in b}
            case "items" | "additionalProperties" | "unevaluatedProperties":
                merged[keyword] = _all(a, b)
            case "prefixItems":
                merged[keyword] = max(a, b, key=len)
            case _ if a != b:
                leftover.append({keyword: b})
    if leftover:
        merged["allOf"] = merged.get("allOf", []) + leftover
    return merged


def _allows(types: list[str], kind: str) -> bool:
    return kind in types or (kind == "integer" and "number" in types)


def _all(a: Schema, b: Schema) -> Schema:
    return False if a is False or b is False else {"allOf": [a, b]}


def _either(schemas: list[Schema]) -> Schema:
    first, *others = distinct(schemas)
    return {"anyOf": [first, *others]} if others else first


def _has_unlisted_parts(node: Node) -> bool:
    unlisted = set(node.get("required", ())) - set(node.get("properties", ()))
    conditional = any(rule.keys() & {"if", "dependentSchemas"} for rule in node.get("allOf", ()))
    return bool(unlisted or conditional)


def _summary(node: Node) -> str:
    fields = []
    for name, schema in node.get("properties", {}).items():
        field = name if name in node.get("required", ()) else f"optional {name}"
        if isinstance(schema, dict) and (fixed := schema.keys() & {"const", "enum"}):
            field += f" = {json.dumps(schema[min(fixed)], ensure_ascii=False)}"
        fields.append(field)
    return f"({', '.join(fields)})"

"""Turns a schema into closed shapes, or says why that would lose some valid argument."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from runtime.tools.schemas.alternatives import alternatives, distinct, is_open
from runtime.tools.schemas.keywords import (
    ANNOTATIONS,
    CONSTRAINTS,
    DEFS,
    Node,
    NoStrictForm,
    Schema,
    property_names,
    reachable,
    with_note,
)
from runtime.tools.schemas.shapes import (
    Array,
    Object,
    Parameters,
    Recursion,
    Scalar,
    Shape,
    Value,
    has_type,
    json_type,
)

# Written out, a few definitions that use each other can grow without bound.
MAX_PLACES = 20_000
MAX_DEPTH = 60

_KEY_RULES = {"additionalProperties", "unevaluatedProperties", "propertyNames", "minProperties"}
_OBJECT_HINTS = {"properties", "patternProperties", "additionalProperties"}

Path = tuple[str, ...]


def close(root: Node, defs: Mapping[str, Schema], *, all_required: bool) -> Parameters:
    """With `all_required`, null has to stand for an optional property that is left out."""
    if not root.get("properties") and not root.keys() & _KEY_RULES:
        # Only at the root does a bare object mean "no parameters".
        root = {**root, "unevaluatedProperties": False}
    closer = _Closer(defs, all_required)
    shape = closer.object(root, ())
    return Parameters(replace(shape, description=root.get("description", "")), closer.recursive)


class _Closer:
    def __init__(self, defs: Mapping[str, Schema], all_required: bool) -> None:
        self.defs = defs
        self.all_required = all_required
        self.recursive: dict[str, Value] = {}
        self.places = 0
        self.is_recursive = cache(lambda name: name in reachable(defs[name], defs))

    def value(self, schema: Schema, path: Path) -> Value:
        self.places += 1
        if self.places > MAX_PLACES or len(path) > MAX_DEPTH:
            raise NoStrictForm("it is too large or too deep when its definitions are written out")
        own = schema if isinstance(schema, dict) else {}
        description = own.get("description", "")
        # Each alternative has inherited this description, which need be said only once.
        shapes = [_without(description, shape) for shape in self.shapes(schema, path)]
        if len(shapes) > 1:
            shapes = list({repr(shape): shape for shape in shapes}.values())
        if own.get("default") is not None:
            description = with_note(description, {"default": own["default"]})
        return Value(tuple(shapes), description)

    def shapes(self, schema: Schema, path: Path) -> Iterator[Shape]:
        options = alternatives(schema, self.defs)
        keywords = schema.keys() - ANNOTATIONS if isinstance(schema, dict) else set()
        if isinstance(schema, dict) and len(keywords) == 1:
            # Look through a bare reference or union, so that recursion stays a reference.
            keyword = keywords.pop()
            part = schema[keyword]
            if keyword == "$ref" and self.is_recursive(part.removeprefix(DEFS)):
                yield self.recursion(part.removeprefix(DEFS), path)
                return
            if keyword in ("anyOf", "oneOf") or (keyword == "allOf" and len(part) == 1):
                for arm in part:
                    yield from self.shapes(arm, path)
                return
        for node in options:
            for shape in self.typed(node, path):
                yield replace(shape, description=node.get("description", ""))

    def recursion(self, name: str, path: Path) -> Recursion:
        if name not in self.recursive:
            self.recursive[name] = Value(())
            self.recursive[name] = self.value(self.defs[name], path)
        return Recursion(name)

    def typed(self, node: Node, path: Path) -> Iterator[Scalar | Array | Object]:
        for kind in node.get("type") or _implied_types(node, path):
            if "enum" in node:
                members = tuple(distinct(m for m in node["enum"] if has_type(m, kind)))
                if members and kind in ("array", "object"):
                    raise NoStrictForm(f"{_place(path)} lists whole {kind}s as its values")
                if members:
                    yield Scalar(kind, None if kind == "null" else members)
            elif kind == "object":
                yield self.object(node, path)
            elif kind == "array":
                yield self.array(node, path)
            else:
                yield Scalar(kind, None, _constraints(node, kind))

    def array(self, node: Node, path: Path) -> Array:
        constraints = _constraints(node, "array")
        items: Any = node.get("items", node.get("unevaluatedItems", True))
        if prefix := node.get("prefixItems"):
            # A tuple goes as an array of any of its members, with their order in words.
            if items is False or node.get("maxItems", len(prefix) + 1) <= len(prefix):
                items = False
                constraints.setdefault("maxItems", len(prefix))
            constraints["prefixItems"] = prefix
            items = {"anyOf": [*prefix, items]}
        value = self.value(items, (*path, "[]"))
        if not value.shapes:
            raise NoStrictForm(f"{_place(path)} is an array that can hold nothing")
        return Array(value, constraints)

    def object(self, node: Node, path: Path) -> Object:
        if is_open(node):
            raise NoStrictForm(f"{_place(path)} is a free-form object: it takes unlisted keys")
        if "enum" in node:
            raise NoStrictForm(f"{_place(path)} lists whole objects as its values")
        if unlisted := self.unlisted(node):
            raise NoStrictForm(f"{_place(path)} uses {min(unlisted)!r} without listing it")
        required = frozenset(node.get("required", ()))
        properties, gaps = {}, set()
        for name, schema in node.get("properties", {}).items():
            value = self.value(schema, (*path, name))
            if not value.shapes:
                continue
            properties[name] = value
            if self.all_required and name not in required and self.is_gap(schema, (*path, name)):
                gaps.add(name)
        return Object(properties, required, frozenset(gaps), _constraints(node, "object"))

    def is_gap(self, schema: Schema, path: Path) -> bool:
        nullable = [node for node in alternatives(schema, self.defs) if _takes_null(node)]
        if nullable and nullable[0].get("default", ...) is not None:
            raise NoStrictForm(
                f"{_place(path)} is optional and also takes null, "
                'and strict mode could not tell "left out" from null'
            )
        return not nullable

    def unlisted(self, node: Node) -> set[str]:
        """Properties that only `required` or a condition names: closing would forbid them."""
        if node.get("additionalProperties") is False:
            return set()
        listed = node.get("properties", {})
        names: set[str] = set(node.get("required", ())) - listed.keys()
        if rules := [rule for rule in node.get("allOf", ()) if "not" not in rule]:
            for branch in (rule[key] for rule in rules for key in rule.keys() & {"then", "else"}):
                for option in alternatives(branch, self.defs):
                    names |= option.get("properties", {}).keys() - listed.keys()
            names |= self.names({"allOf": rules}) - self.names({"properties": listed})
        return names

    def names(self, schema: Node) -> set[str]:
        return property_names({**schema, "$defs": reachable(schema, self.defs)})


def _implied_types(node: Node, path: Path) -> list[str]:
    if "enum" in node:
        kinds = distinct(map(json_type, node["enum"]))
        return [kind for kind in kinds if kind != "integer" or "number" not in kinds]
    if node.keys() & _OBJECT_HINTS:
        return ["object"]
    if node.keys() & {"items", "prefixItems"}:
        return ["array"]
    raise NoStrictForm(f"{_place(path)} has no type: it takes any value")


def _takes_null(node: Node) -> bool:
    if "enum" in node:
        return None in node["enum"] and "null" in node.get("type", ["null"])
    return "null" in node.get("type", ())


def _constraints(node: Node, kind: str) -> dict[str, Any]:
    return {key: node[key] for key in (*CONSTRAINTS[kind], "allOf") if key in node}


def _without(description: str, shape: Shape) -> Shape:
    if isinstance(shape, Recursion) or shape.description != description:
        return shape
    return replace(shape, description="")


def _place(path: Path) -> str:
    return f"`{'.'.join(path).replace('.[]', '[]')}`" if path else "the root"

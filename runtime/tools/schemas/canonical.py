"""Rewrites a schema of any draft as draft 2020-12, with every reference pointing into `$defs`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import regex
from referencing import Registry
from referencing.exceptions import InvalidAnchor, NoSuchAnchor, PointerToNowhere, Unresolvable
from referencing.jsonschema import DRAFT4, DRAFT6, DRAFT7, specification_with

from runtime.tools.schemas.drafts import Draft, draft_of
from runtime.tools.schemas.keywords import (
    ANNOTATIONS,
    DEFS,
    KNOWN,
    Node,
    Schema,
    SchemaError,
    map_children,
    with_note,
)

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


@dataclass(frozen=True, slots=True)
class Canonical:
    """`remote` lists references to other documents. They are never fetched."""

    root: Schema
    defs: Mapping[str, Schema]
    remote: tuple[str, ...]


def canonical(schema: Mapping[str, Any]) -> Canonical:
    return _Rewriter(dict(schema)).result()


class _Rewriter:
    def __init__(self, schema: Node) -> None:
        self.schema = schema
        self.draft = draft_of(schema)
        self.specification = specification_with(self.draft.ID_OF(self.draft.META_SCHEMA))
        self.keywords = _keywords_of(self.draft)
        self.names: dict[int, str] = {}
        self.defs: dict[str, Schema] = {}
        self.remote: list[str] = []
        self.pending: list[tuple[str, Any]] = []

    def result(self) -> Canonical:
        resource = self.specification.create_resource(self.schema)
        root = self.rewrite(self.schema, Registry().resolver_with_root(resource))
        while self.pending:
            name, target = self.pending.pop()
            self.defs[name] = self.rewrite(target.contents, target.resolver)
        return Canonical(root, self.defs, tuple(self.remote))

    def rewrite(self, schema: Schema, resolver: Any) -> Schema:
        if isinstance(schema, bool):
            return schema
        reference = next((schema[key] for key in _REFERENCES if key in schema), None)
        if reference is not None and self.specification in (DRAFT4, DRAFT6, DRAFT7):
            # These drafts ignore whatever stands beside a reference.
            schema = {key: value for key, value in schema.items() if key in ANNOTATIONS}
        _check_patterns(schema)
        meant = {key: value for key, value in schema.items() if key in self.keywords}
        node = {key: value for key, value in _modernised(meant).items() if key in KNOWN}
        node = map_children(node, lambda child: self.rewrite(child, self.enter(child, resolver)))
        if reference is not None:
            node.pop("$ref", None)
            if name := self.define(reference, resolver):
                node["$ref"] = DEFS + name
            else:
                node["description"] = with_note(node.get("description", ""), {"see": reference})
        return node

    def enter(self, child: Schema, resolver: Any) -> Any:
        if isinstance(child, bool):
            return resolver
        if not isinstance(child, dict):
            raise SchemaError(f"not a valid JSON Schema: {child!r:.80} is not a schema.")
        try:
            return resolver.in_subresource(self.specification.create_resource(child))
        except ValueError as error:
            raise SchemaError(f"not a valid JSON Schema: an $id is not a URI: {error}.") from error

    def define(self, reference: object, resolver: Any) -> str | None:
        if not isinstance(reference, str):
            raise SchemaError("not a valid JSON Schema: $ref must be a string.")
        try:
            target = resolver.lookup(reference)
        except (PointerToNowhere, NoSuchAnchor, InvalidAnchor, ValueError, TypeError) as error:
            raise SchemaError(f"the reference {reference!r} points to nothing.") from error
        except Unresolvable:
            self.remote.append(reference)
            return None
        if id(target.contents) not in self.names:
            # A target can lie under a keyword that the first check of the schema skipped.
            if not self.draft(self.draft.META_SCHEMA).is_valid(target.contents):
                raise SchemaError(f"the reference {reference!r} does not point to a valid schema.")
            name = re.sub(r"[^A-Za-z0-9_]", "", reference.rpartition("/")[2])[:50] or "Root"
            while name in self.defs:
                name += f"_{len(self.defs)}"
            self.names[id(target.contents)] = name
            self.defs[name] = True
            self.pending.append((name, target))
        return self.names[id(target.contents)]


def _keywords_of(draft: Draft) -> set[str]:
    """A keyword from another draft means nothing, and was not checked."""
    keywords = {*draft.VALIDATORS, *ANNOTATIONS, "exclusiveMinimum", "exclusiveMaximum"}
    if "if" in keywords:
        keywords |= {"then", "else", "contentEncoding"}
    if "dependentRequired" in keywords:
        keywords |= {"minContains", "maxContains"}
    return keywords


def _modernised(schema: Node) -> Node:
    node = dict(schema)
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
        if "additionalItems" in node:
            node["items"] = node["additionalItems"]
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(node.get(flag), bool) and node.pop(flag) and bound in node:
            node[flag] = node.pop(bound)
    for name, needs in node.get("dependencies", {}).items():
        keyword = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
        node[keyword] = {**node.get(keyword, {}), name: needs}
    return node


def _check_patterns(schema: Node) -> None:
    """Each is compiled by the engine that validation will use for it."""
    pattern = schema.get("pattern", "")
    try:
        regex.compile(pattern)
        for pattern in schema.get("patternProperties", ()):
            re.compile(pattern)
    except (regex.error, re.error) as error:
        raise SchemaError(f"the pattern {pattern!r} cannot be used: {error}.") from error

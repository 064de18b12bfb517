"""The non-strict form: the schema as written, but for what providers refuse in any mode."""

from collections.abc import Mapping

from runtime.tools.schemas.dialects import is_plain_pattern
from runtime.tools.schemas.keywords import Node, Schema, map_children, reachable, with_note

_REFUSED_AT_ROOT = ("allOf", "enum")
# Where widening a subschema could narrow the whole, it is left as it is.
_EXACT = ("not", "if")


def plain_form(root: Node, defs: Mapping[str, Schema]) -> Node:
    refused = {keyword: root[keyword] for keyword in _REFUSED_AT_ROOT if keyword in root}
    # `unevaluatedProperties` would refuse the keys that only the removed rules name.
    dropped = (*refused, "unevaluatedProperties")
    node = {keyword: value for keyword, value in root.items() if keyword not in dropped}
    node["type"] = "object"
    if refused:
        node["description"] = with_note(node.get("description", ""), refused)
    if used := reachable(node, defs):
        node["$defs"] = used
    return _tidy_node(node)


def _tidy(schema: Schema) -> Schema:
    return schema if isinstance(schema, bool) else _tidy_node(schema)


def _tidy_node(schema: Node) -> Node:
    node = map_children(schema, _tidy) | {key: schema[key] for key in _EXACT if key in schema}
    if "oneOf" in node and "anyOf" not in node:
        # Two arms that have lost a pattern could both match.
        node["anyOf"] = node.pop("oneOf")
    if "properties" in node:
        node["properties"] = {k: {} if v is True else v for k, v in node["properties"].items()}
    kinds = node.get("type", [])
    if "object" in kinds:
        node.setdefault("properties", {})
    if "array" in kinds:
        if node.get("items") is False:
            node.setdefault("maxItems", len(node.get("prefixItems", ())))
        if isinstance(node.get("items", True), bool):
            node["items"] = {}
    if not is_plain_pattern(node.get("pattern", "")):
        note = {"pattern": node.pop("pattern")}
        node["description"] = with_note(node.get("description", ""), note)
    return node

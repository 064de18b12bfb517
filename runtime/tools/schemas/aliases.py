"""Reversible stand-ins for names that a provider refuses."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from runtime.tools.schemas.keywords import Node, Schema, map_children, property_names


def alias(name: str) -> str:
    """The digest keeps it apart from other names, listed or free-form."""
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    readable = re.sub(r"[^a-zA-Z0-9]+", "_", name).strip("_")[:56]
    return f"{readable or 'key'}_{digest}"


def aliases_for(schema: Node, legal: re.Pattern[str]) -> dict[str, str]:
    return {name: alias(name) for name in property_names(schema) if not legal.fullmatch(name)}


def rename_keys(data: Any, names: Mapping[str, str]) -> Any:
    if isinstance(data, dict):
        return {names.get(key, key): rename_keys(value, names) for key, value in data.items()}
    if isinstance(data, list):
        return [rename_keys(item, names) for item in data]
    return data


def rename_properties(schema: Node, names: Mapping[str, str]) -> Node:
    def rename(child: Schema) -> Schema:
        return child if isinstance(child, bool) else rename_properties(child, names)

    node = map_children(schema, rename)
    if names.keys() & node.get("properties", {}).keys():
        # It describes the real names, and the stand-ins would break it.
        node.pop("propertyNames", None)
    for keyword in node.keys() & {"properties", "dependentSchemas", "dependentRequired"}:
        node[keyword] = {names.get(name, name): value for name, value in node[keyword].items()}
    for keyword in node.keys() & {"enum", "const", "default", "examples"}:
        node[keyword] = rename_keys(node[keyword], names)
    if "required" in node:
        node["required"] = [names.get(name, name) for name in node["required"]]
    for name, needs in node.get("dependentRequired", {}).items():
        node["dependentRequired"][name] = [names.get(need, need) for need in needs]
    return node

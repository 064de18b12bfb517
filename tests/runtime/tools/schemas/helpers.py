import json

from jsonschema import Draft202012Validator

from runtime.messages import ToolSpec
from runtime.selfcheck.servers import schema_rules
from runtime.tools.schemas import ANTHROPIC, OPENAI, parse_arguments

DIALECTS = {"openai": OPENAI, "anthropic": ANTHROPIC}


def obj(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def refusals(sent, provider):
    if provider == "openai":
        return list(schema_rules.openai_schema_faults(sent.schema, sent.strict))
    return [
        *schema_rules.anthropic_schema_faults(sent.schema, sent.strict),
        *schema_rules.anthropic_allowance_faults([sent.schema] if sent.strict else []),
    ]


def as_written(arguments, sent):
    """What a model that is held to the sent schema would write, or None if it could not."""
    validator = Draft202012Validator(sent.schema)

    def filled(value, node):
        if "$ref" in node:
            return filled(value, sent.schema["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            tries = ((filled(value, arm), arm) for arm in node["anyOf"])
            return next((v for v, arm in tries if validator.evolve(schema=arm).is_valid(v)), value)
        if isinstance(value, list) and "items" in node:
            return [filled(item, node["items"]) for item in value]
        if isinstance(value, dict) and "properties" in node:
            given = {k: filled(v, node["properties"].get(k, {})) for k, v in value.items()}
            return dict.fromkeys(node["required"]) | given
        return value

    written = sent.disguise(arguments)
    written = filled(written, sent.schema) if sent.strict else written
    return written if validator.is_valid(written) else None


def reaching_the_tool(written, sent, schema):
    return parse_arguments(ToolSpec("tool", "", schema), json.dumps(sent.restore(written)))

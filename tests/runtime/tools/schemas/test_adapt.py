import pytest

from runtime.selfcheck.servers import LoopbackServer, Reply
from runtime.tools.schemas import (
    ANTHROPIC,
    OPENAI,
    InvalidArguments,
    SchemaError,
    adapt_schema,
    adapt_schemas,
)
from runtime.tools.schemas.dialects import OPENAI_FINE_TUNED
from tests.runtime.tools.schemas.helpers import (
    DIALECTS,
    as_written,
    obj,
    reaching_the_tool,
    refusals,
)

TEXT = {"type": "string"}
NULLABLE = {"type": ["string", "null"]}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}

# The schema, valid arguments, and invalid ones.
STRICT = {
    "legacy definitions": (
        obj(x={"$ref": "#/definitions/a~1b"}) | {"definitions": {"a/b": TEXT}},
        {"x": "a"},
        {"x": 1},
    ),
    "anchor": (obj(x={"$ref": "#t"}) | {"$defs": {"T": TEXT | {"$anchor": "t"}}}, {}, {"x": 1}),
    "draft 7 ignores a reference's siblings": (
        obj(x={"$ref": "#/definitions/T", "enum": ["a"]}) | {"definitions": {"T": TEXT}} | DRAFT_7,
        {"x": "b"},
        {"x": 1},
    ),
    "a later draft's keyword": (obj(x=TEXT) | DRAFT_7 | {"prefixItems": 3}, {}, {"x": 1}),
    "draft 4 bound": (
        obj("x", x={"type": "number", "minimum": 0, "exclusiveMinimum": True}),
        {"x": 0.5},
        {"x": 0},
    ),
    "intersection": ({"allOf": [obj("a", a=TEXT), obj(b=TEXT)]}, {"a": "", "b": ""}, {"b": ""}),
    "one of two keys": (
        obj(a=TEXT, b=TEXT) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"a": ""},
        {"a": "", "b": ""},
    ),
    "dependent keys": (
        obj(a=TEXT, b=TEXT) | {"dependentRequired": {"a": ["b"]}},
        {"b": ""},
        {"a": ""},
    ),
    "unique items": (
        obj(x={"type": "array", "items": TEXT, "uniqueItems": True}),
        {"x": ["a"]},
        {"x": ["a", "a"]},
    ),
    "negation": (obj(x=TEXT | {"not": {"const": "root"}}), {"x": "a"}, {"x": "root"}),
    "forbidden key": (obj(a=TEXT, b=False), {"a": ""}, {"b": ""}),
    "unicode class": (obj(x=TEXT | {"pattern": r"^\p{L}+$"}), {"x": "é"}, {"x": "1"}),
    "mixed enum": (obj("x", x={"enum": [1, True, "a", None]}), {"x": True}, {"x": False}),
    "null by default": (obj(x=NULLABLE | {"default": None}), {"x": None}, {"x": 1}),
    "empty closed object": (
        obj("x", x={"type": "object", "additionalProperties": False}),
        {"x": {}},
        {"x": {"a": 1}},
    ),
}
CONDITION = {"if": obj(kind={"const": "a"}), "then": obj(["extra"], extra=TEXT)}
# The schema, arguments that closing it would lose, and words of the reason.
NOT_STRICT = {
    "open on purpose": (obj(a=TEXT) | {"additionalProperties": True}, {"b": 1}, "free-form"),
    "root map": ({"additionalProperties": TEXT}, {"b": ""}, "the root is a free-form"),
    "key patterns": (obj(a=TEXT) | {"patternProperties": {"^x": TEXT}}, {"x1": ""}, "free-form"),
    "no listed keys": (obj(x=obj()), {"x": {"b": 1}}, "`x` is a free-form"),
    "anything": (obj(x=True), {"x": [1]}, "`x` has no type"),
    "required but unlisted": (obj("b", a=TEXT), {"b": 1}, "'b' without listing"),
    "listed by a condition": (obj(kind=TEXT) | CONDITION, {"kind": "a", "extra": ""}, "'extra'"),
    "open tuple": (obj(x={"prefixItems": [TEXT]}), {"x": ["a", 1]}, "`x[]` has no type"),
    "whole objects": (obj(x={"enum": [{"a": 1}]}), {"x": {"a": 1}}, "whole objects"),
}


@pytest.mark.parametrize("provider", DIALECTS)
@pytest.mark.parametrize(("schema", "valid", "invalid"), STRICT.values(), ids=STRICT)
def test_what_strict_mode_cannot_say_is_checked_here_instead(provider, schema, valid, invalid):
    sent = adapt_schema(schema, DIALECTS[provider])
    assert (sent.reason, refusals(sent, provider)) == (None, [])
    assert reaching_the_tool(as_written(valid, sent), sent, schema) == valid
    with pytest.raises(InvalidArguments):
        reaching_the_tool(invalid, sent, schema)


@pytest.mark.parametrize("provider", DIALECTS)
@pytest.mark.parametrize(("schema", "valid", "reason"), NOT_STRICT.values(), ids=NOT_STRICT)
def test_a_schema_that_closing_would_narrow_is_not_strict(provider, schema, valid, reason):
    sent = adapt_schema(schema, DIALECTS[provider])
    assert reason in sent.reason
    assert refusals(sent, provider) == []
    assert reaching_the_tool(as_written(valid, sent), sent, schema) == valid


def test_a_union_in_which_null_could_mean_two_things_is_not_strict_for_openai():
    schema = obj("x", x={"anyOf": [obj(a=TEXT), obj("a", a=NULLABLE)]})
    assert "in a union" in adapt_schema(schema, OPENAI).reason
    assert adapt_schema(schema, ANTHROPIC).strict


def test_a_removed_constraint_is_told_to_the_model():
    schema = obj("n", n={"type": "integer", "maximum": 9, "description": "How many."})
    told = {"type": "integer", "description": "How many. (maximum: 9)"}
    assert adapt_schema(schema, ANTHROPIC).schema["properties"]["n"] == told
    assert adapt_schema(schema, OPENAI_FINE_TUNED).schema["properties"]["n"] == told
    assert adapt_schema(schema, OPENAI).schema["properties"]["n"]["maximum"] == 9


@pytest.mark.parametrize(
    ("schema", "fitting"),
    [(obj(), 20), (obj(a=TEXT, b=TEXT), 12), (obj("a", a=NULLABLE), 16)],
)
def test_anthropics_allowance_is_shared_by_the_tools_of_a_request(schema, fitting):
    sent = adapt_schemas([schema] * 21, ANTHROPIC)
    assert [each.strict for each in sent] == [True] * fitting + [False] * (21 - fitting)


@pytest.mark.parametrize(("size", "strict"), [(1000, True), (1001, False)])
def test_openais_limit_on_enum_values_is_exact(size, strict):
    assert adapt_schema(obj("x", x={"enum": list(range(size))}), OPENAI).strict is strict


def test_definitions_that_double_at_each_level_are_not_written_out():
    defs = {f"D{n}": obj(**{k: {"$ref": f"#/$defs/D{n + 1}"} for k in "ab"}) for n in range(40)}
    sent = adapt_schema({"$ref": "#/$defs/D0", "$defs": defs | {"D40": TEXT}}, ANTHROPIC)
    assert "too large" in sent.reason
    assert len(sent.schema["$defs"]) == 40


def test_a_root_with_too_many_combinations_keeps_its_own_properties():
    either = {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}
    sent = adapt_schema(obj(a=TEXT, b=TEXT) | {"allOf": [either] * 12}, OPENAI)
    assert (refusals(sent, "openai"), list(sent.schema["properties"])) == ([], ["a", "b"])


def test_a_remote_reference_is_never_fetched():
    with LoopbackServer(lambda _: Reply(200, TEXT)) as server:
        schema = obj(x={"$ref": f"{server.url}/text.json"})
        sent = adapt_schema(schema, OPENAI)
        with pytest.raises(InvalidArguments, match="cannot be checked"):
            reaching_the_tool({"x": "a"}, sent, schema)
    assert "never fetched" in sent.reason
    assert (server.connections, refusals(sent, "openai")) == (0, [])


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"type": "string"}, "must be an object"),
        (obj(x={"type": "text"}), r"at \$.properties.x.type, 'text' is not one of"),
        (obj(x={"$ref": "#/$defs/Gone"}), "points to nothing"),
        (obj(x={"$ref": "#/required"}), "not point to a valid schema"),
        (obj(x=TEXT | {"pattern": "("}), "cannot be used"),
        ({"$ref": "#"}, "defined as itself"),
        (obj(x={"$id": "x"}) | {"$id": "http://["}, "not a URI"),
        ({"$schema": 7}, "must be a string"),
    ],
)
def test_an_unusable_schema_is_refused_with_the_cause(schema, cause):
    with pytest.raises(SchemaError, match=cause):
        adapt_schema(schema, OPENAI)

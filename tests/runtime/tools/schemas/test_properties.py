"""Generated schemas, each with a strategy for arguments that use only the keys it lists."""

import copy

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from runtime.tools.schemas import adapt_schema
from tests.runtime.tools.schemas.helpers import DIALECTS, as_written, reaching_the_tool, refusals

NAMES = st.sampled_from(["a", "b", "type", "properties", "$top"])
LEAVES = st.sampled_from(
    [
        ({"type": "string"}, st.just("x")),
        ({"type": "string", "pattern": "^(?!y)", "maxLength": 3}, st.just("x")),
        ({"type": "integer", "minimum": 0}, st.integers(0, 2)),
        ({"type": ["number", "null"]}, st.sampled_from([None, 0.5])),
        ({"type": "null"}, st.none()),
        ({"enum": ["on", 1, None]}, st.sampled_from(["on", 1, None])),
        ({"const": True}, st.just(True)),
        ({"$ref": "#/$defs/Tree", "description": "A tree."}, st.just({"branches": [{}]})),
        ({"type": "object"}, st.just({"any": None})),
    ]
)
TREE = {"properties": {"branches": {"type": "array", "items": {"$ref": "#/$defs/Tree"}}}}


@st.composite
def objects(draw, inner):
    fields = draw(st.dictionaries(NAMES, inner, min_size=1, max_size=3))
    required = [name for name in fields if draw(st.booleans())]
    schema = {"type": "object", "properties": {name: s for name, (s, _) in fields.items()}}
    if draw(st.booleans()):
        schema = {"allOf": [schema, {"required": required}]}
    else:
        schema["required"] = required
    given = {name: values for name, (_, values) in fields.items() if name in required}
    optional = {name: values for name, (_, values) in fields.items() if name not in required}
    return schema, st.fixed_dictionaries(given, optional=optional)


def arrays(inner):
    return inner.map(lambda p: ({"type": "array", "items": p[0]}, st.lists(p[1], max_size=2)))


def tuples(inner):
    def build(pairs):
        schema = {"type": "array", "prefixItems": [s for s, _ in pairs], "items": False}
        return schema, st.tuples(*(values for _, values in pairs)).map(list)

    return st.lists(inner, min_size=1, max_size=2).map(build)


def unions(inner):
    def build(keyword, pairs):
        return {keyword: [s for s, _ in pairs]}, st.one_of(values for _, values in pairs)

    arms = st.lists(inner, min_size=2, max_size=2)
    return st.builds(build, st.sampled_from(["anyOf", "oneOf"]), arms)


VALUES = st.recursive(
    LEAVES, lambda s: objects(s) | arrays(s) | tuples(s) | unions(s), max_leaves=5
)
ROOTS = objects(VALUES) | unions(objects(VALUES))


@settings(
    derandomize=True, max_examples=120, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(ROOTS, st.data())
def test_any_schema_is_sent_legally_and_its_valid_arguments_arrive_unchanged(root, data):
    schema, arguments = root[0] | {"$defs": {"Tree": TREE}}, data.draw(root[1])
    assume(Draft202012Validator(schema).is_valid(arguments))
    untouched = copy.deepcopy(schema)
    for provider, dialect in DIALECTS.items():
        sent = adapt_schema(schema, dialect)
        assert refusals(sent, provider) == []
        written = as_written(arguments, sent)
        assert written is not None, "the sent schema is narrower than the original"
        assert reaching_the_tool(written, sent, schema) == arguments
    assert schema == untouched

import json

import pytest

from runtime.messages import Request, ToolSpec
from runtime.selfcheck.servers import Say
from runtime.tools.schemas import InvalidArguments, adapt_schema, parse_arguments
from tests.runtime.tools.schemas.helpers import DIALECTS, as_written
from tests.support.models import HELLO, MODELS, reply_to
from tests.support.shared import shared_cases

OPEN = {"free-form-object", "typed-map-property-names", "array-without-items", "array-of-anything"}
NOT_STRICT = {
    "openai": OPEN | {"null-differs-from-absent", "too-deep"},
    "anthropic": OPEN | {"recursive-root-ref", "too-many-optionals"},
}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("case", shared_cases("cases/tool-schemas.jsonl"), ids=lambda c: c["id"])
async def test_a_schema_is_accepted_and_only_valid_arguments_reach_the_tool(case, model):
    provider = "anthropic" if model.startswith("anthropic") else "openai"
    tool = ToolSpec("tool", "", case["schema"])
    sent = adapt_schema(case["schema"], DIALECTS[provider])
    assert sent.strict == (case["id"] not in NOT_STRICT[provider])

    valid = [as_written(arguments, sent) for arguments in case["valid_args"]]
    assert None not in valid
    invalid = [sent.disguise(arguments) for arguments in case["invalid_args"]]
    say = Say(calls=[("tool", arguments) for arguments in valid + invalid])
    reply = await reply_to(model, say, Request("", HELLO.messages, (tool,)))

    texts = [call.arguments for call in reply.message.tool_calls]
    assert [parse_arguments(tool, text) for text in texts[: len(valid)]] == case["valid_args"]
    for arguments, text in zip(invalid, texts[len(valid) :], strict=True):
        if sent.strict and provider == "openai" and json.loads(text) != arguments:
            # In strict mode this null is how a property is left out; the tool never sees it.
            assert "null" not in text
        else:
            with pytest.raises(InvalidArguments):
                parse_arguments(tool, text)

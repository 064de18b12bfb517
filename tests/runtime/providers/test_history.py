import json
import re
from contextlib import aclosing
from itertools import permutations

import pytest

from runtime.messages import (
    AssistantMessage,
    Image,
    Reasoning,
    Request,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from runtime.providers import open_model
from runtime.providers.history import NO_RESULT
from runtime.selfcheck.servers import ProviderServer, Reply, Say
from tests.support.models import HELLO, MODELS, complete, error_of

READ = ToolSpec("read", "Reads.", {"type": "object", "properties": {"path": {"type": "string"}}})
TWO_READS = Say("Reading.", [("read", {"path": "a"}), ("read", {"path": "b"})])


def answered(reply):
    return [
        reply.message,
        *(ToolResult(c.id, f"saw {c.arguments}") for c in reply.message.tool_calls),
    ]


async def sent_for(model, *messages):
    with ProviderServer(Say("Fine.")) as server:
        await complete(model, server.environ, Request("", (*HELLO.messages, *messages), (READ,)))
    [request] = server.received
    return request.body.decode()


@pytest.mark.parametrize("route", list(permutations(MODELS)), ids=">".join)
async def test_a_conversation_with_tools_and_an_image_moves_through_every_protocol(route):
    history = [UserMessage("Look.", (Image("image/png", "UElDVFVSRQ=="),))]
    with ProviderServer(TWO_READS) as server:
        for model in route * 2:
            history += answered(
                await complete(model, server.environ, Request("Hi.", tuple(history), (READ,)))
            )
    assert len(server.received) == 6
    for number, request in enumerate(server.received):
        assert b"UElDVFVSRQ==" in request.body
        assert request.body.count(b"saw {") == 2 * number


@pytest.mark.parametrize(("first", "second"), list(permutations(MODELS, 2)))
async def test_reasoning_and_call_ids_go_back_only_to_their_origin(first, second):
    with ProviderServer(TWO_READS) as server:
        reply = await complete(first, server.environ)
        request = Request("", (*HELLO.messages, *answered(reply)), (READ,))
        for model in (first, second):
            await complete(model, server.environ, request)
    [secret] = re.findall(r"[0-9a-f]{32}", str(reply.message.parts[0].payload))
    _, own, foreign = (request.body.decode() for request in server.received)
    for private in (secret, reply.message.tool_calls[0].id):
        assert private in own
        assert private not in foreign


async def test_the_phase_of_a_text_is_replayed():
    with ProviderServer(TWO_READS) as server:
        reply = await complete(MODELS[0], server.environ)
        await complete(MODELS[0], server.environ, Request("", (*HELLO.messages, *answered(reply))))
    assert [i["phase"] for i in server.received[1].json["input"] if "phase" in i] == ["commentary"]


@pytest.mark.parametrize("model", MODELS)
async def test_a_call_without_a_result_is_closed_and_a_result_without_a_call_is_dropped(model):
    lost = AssistantMessage((ToolCall("1", "read", "{}"),))
    sent = await sent_for(model, lost, ToolResult("2", "orphan"), UserMessage("Go on."))
    assert NO_RESULT in sent
    assert "orphan" not in sent


@pytest.mark.parametrize("model", MODELS)
async def test_a_broken_call_does_not_spoil_the_history(model):
    broken = AssistantMessage((Text(" "), ToolCall("1", "no such.tool", '{"path": ')), model)
    results = (UserMessage("A steer."), ToolResult("1", "Not JSON.", is_error=True))
    assert "Not JSON." in await sent_for(model, broken, *results)


@pytest.mark.parametrize("model", MODELS)
async def test_an_id_used_twice_keeps_each_result_with_its_call(model):
    calls = [AssistantMessage((ToolCall("1", "read", f'{{"path": "{p}"}}'),), model) for p in "ab"]
    sent = await sent_for(model, calls[0], ToolResult("1", "AA"), calls[1], ToolResult("1", "BB"))
    assert sent.index("AA") < sent.index("BB")


@pytest.mark.parametrize("model", MODELS)
async def test_a_reply_of_reasoning_alone_is_left_out(model):
    musing = AssistantMessage((Reasoning(model, {"thinking": "musing"}),), model)
    assert "musing" not in await sent_for(model, musing, UserMessage("Well?"))


@pytest.mark.parametrize("reference", MODELS)
async def test_reasoning_that_its_origin_now_refuses_is_dropped_once_and_for_all(reference):
    with ProviderServer(TWO_READS) as before:
        request = Request(
            "", (*HELLO.messages, *answered(await complete(reference, before.environ)))
        )
    with ProviderServer(Say("Fine.")) as after:
        async with aclosing(open_model(reference, environ=after.environ)) as model:
            replies = [await model.complete(request) for _ in range(2)]
    assert [reply.message.text for reply in replies] == ["Fine.", "Fine."]
    assert len(after.received) == 3


async def test_names_that_a_provider_refuses_are_swapped_and_swapped_back():
    tool = ToolSpec("crm.list", "Lists.", {"properties": {"page[size]": {"type": "integer"}}})
    request = Request("", HELLO.messages, (tool,))
    with ProviderServer(Say("Hello.")) as server:
        await complete(MODELS[1], server.environ, request)
        [sent] = server.received[0].json["tools"]
        arguments = dict.fromkeys(sent["input_schema"]["properties"], 5)
        server.script[0] = Say(calls=[(sent["name"], arguments)])
        reply = await complete(MODELS[1], server.environ, request)
        later = Request("", (*HELLO.messages, *answered(reply)), (tool,))
        await complete(MODELS[1], server.environ, later)
    [call] = reply.message.tool_calls
    assert (call.name, json.loads(call.arguments)) == ("crm.list", {"page[size]": 5})
    replayed = server.received[2].json["messages"][1]["content"][-1]
    assert (replayed["name"], replayed["input"]) == (sent["name"], arguments)


async def test_a_tool_with_an_unusable_schema_is_named_before_anything_is_sent():
    request = Request("", HELLO.messages, (READ, ToolSpec("odd", "", {"type": "text"})))
    with ProviderServer(Reply(500, "")) as server:
        error = await error_of(MODELS[0], server.environ, request)
    assert (error.failure.kind, server.received) == ("schema", [])
    assert "'odd'" in error.failure.message


async def test_thoughts_inside_the_text_are_no_part_of_the_reply_and_go_back_only_to_their_author():
    written = "<think>I will look it up.</think>\n\nIt is 41."
    with ProviderServer(Reply(200, {"choices": [{"message": {"content": written}}]})) as server:
        said = (await complete("compat/test", server.environ)).message
    assert said.text == "It is 41."
    assert json.dumps(written) in await sent_for("compat/test", said, UserMessage("Thanks."))
    assert "look it up" not in await sent_for("compat/other", said, UserMessage("Thanks."))

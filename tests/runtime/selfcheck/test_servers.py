"""The loopback servers are worth testing against only if they refuse what the real APIs do."""

import httpx2
import pytest

from runtime.selfcheck.servers import ProviderServer, Say

OPEN = {"type": "object", "properties": {}}
FUNCTION = {"name": "f", "parameters": OPEN, "strict": True}


def responses(*items, **more):
    return "responses", {"input": items, **more}


def messages(*blocks, **more):
    said = [{"role": "assistant", "content": blocks}] if blocks else []
    return "messages", {"max_tokens": 1, "messages": said, **more}


def chat(*said, **more):
    return "chat/completions", {"messages": said, **more}


def chat_call(call_id):
    return {"role": "assistant", "tool_calls": [{"id": call_id, "function": {"arguments": "{}"}}]}


@pytest.mark.parametrize(
    ("sent", "complaint"),
    [
        (responses({"type": "function_call", "call_id": "1", "name": "f"}), "No tool output"),
        (responses({"type": "function_call", "call_id": "1" * 65, "name": "f"}), "too long"),
        (responses({"type": "function_call_output", "call_id": "1"}), "No tool call"),
        (responses({"type": "reasoning", "encrypted_content": "x"}), "could not be verified"),
        (responses(tools=[FUNCTION]), "additionalProperties"),
        (messages({"type": "tool_use", "id": "1", "input": {}}), "without `tool_result`"),
        (messages({"type": "tool_use", "id": "a|b", "input": {}}), "match pattern"),
        (messages({"type": "thinking", "signature": "x"}), "Invalid `signature`"),
        (messages(tools=[{"input_schema": OPEN, "strict": True}]), "additionalProperties"),
        (chat(chat_call("1")), "must be followed"),
        (chat(chat_call("1" * 41)), "longer than 40"),
        (chat({"role": "assistant", "reasoning_content": "x"}), "not made here"),
        (chat(tools=[{"function": FUNCTION}]), "additionalProperties"),
    ],
)
def test_a_request_that_a_real_api_refuses_is_refused(sent, complaint):
    path, body = sent
    with ProviderServer(Say("Hello.")) as server:
        options = {"headers": {"x-api-key": server.key}, "trust_env": False}
        reply = httpx2.post(f"{server.url}/v1/{path}", json=body, **options)
    assert reply.status_code == 400
    assert complaint in reply.json()["error"]["message"]

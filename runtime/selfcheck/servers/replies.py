"""A scripted reply in each protocol's own JSON, whole or as a stream.

Each protocol's call ids are of a form that another refuses, as happens between real servers.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

Json = dict[str, Any]

INPUT_TOKENS = 100
OUTPUT_TOKENS = 10


@dataclass(frozen=True, slots=True)
class Say:
    """`calls` are pairs of a tool's name and its arguments."""

    text: str = ""
    calls: Sequence[tuple[str, Mapping[str, Any]]] = ()
    streamed: bool = False


def responses_reply(say: Say, reasoning: str) -> Json:
    output: list[Json] = [
        {
            "type": "reasoning",
            "id": f"rs_{token_hex(8)}",
            "summary": [],
            "encrypted_content": reasoning,
        }
    ]
    if say.text:
        message = {"type": "message", "id": f"msg_{token_hex(8)}", "role": "assistant"}
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        phase = "commentary" if say.calls else "final_answer"
        output.append({**message, "status": "completed", "content": content, "phase": phase})
    for name, arguments in say.calls:
        ids = {"id": f"fc_{token_hex(8)}", "call_id": f"call_{token_hex(12)}|{token_hex(12)}"}
        call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        output.append(call | ids)
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    return {"object": "response", "status": "completed", "output": output, "usage": usage}


def responses_events(reply: Json) -> Iterator[object]:
    yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
    for index, item in enumerate(reply["output"]):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": reply}


def messages_reply(say: Say, reasoning: str) -> Json:
    content: list[Json] = [{"type": "thinking", "thinking": "Hm.", "signature": reasoning}]
    if say.text:
        content.append({"type": "text", "text": say.text})
    for name, arguments in say.calls:
        call_id = f"toolu_{token_hex(32)}"
        content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": "tool_use" if say.calls else "end_turn",
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def messages_events(reply: Json) -> Iterator[object]:
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    yield {"type": "message_start", "message": {"content": [], "usage": usage}}
    for index, block in enumerate(reply["content"]):
        if block["type"] == "tool_use":
            start = {**block, "input": {}}
            pieces = _halves(json.dumps(block["input"]))
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        else:
            fields = [field for field in block if field != "type"]
            start = {**block, **dict.fromkeys(fields, "")}
            deltas = [{"type": f"{f}_delta", f: half} for f in fields for half in _halves(block[f])]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": reply["stop_reason"]}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def chat_reply(say: Say, reasoning: str) -> Json:
    calls = [
        {
            "id": f"functions.call:{token_hex(4)}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for name, arguments in say.calls
    ]
    message = {"role": "assistant", "content": say.text or None, "reasoning_content": reasoning}
    choice = {
        "index": 0,
        "message": {**message, "tool_calls": calls} if calls else message,
        "finish_reason": "tool_calls" if calls else "stop",
    }
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return {"object": "chat.completion", "choices": [choice], "usage": usage}


def chat_events(reply: Json) -> Iterator[object]:
    choice = reply["choices"][0]
    message = choice["message"]
    deltas: list[Json] = [
        {field: piece}
        for field in ("reasoning_content", "content")
        for piece in _halves(message[field] or "")
    ]
    for index, call in enumerate(message.get("tool_calls", ())):
        first, rest = _halves(call["function"]["arguments"])
        opening = {**call, "index": index, "function": {**call["function"], "arguments": first}}
        deltas.append({"tool_calls": [opening]})
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": rest}}]})
    yield from ({"choices": [{"index": 0, "delta": delta}]} for delta in deltas)
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield {"choices": [], "usage": reply["usage"]}
    yield "[DONE]"


def _halves(text: str) -> tuple[str, str]:
    return text[: len(text) // 2], text[len(text) // 2 :]

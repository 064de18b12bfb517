"""Anthropic's Messages API."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from runtime.failures import Failure, FailureKind, ProviderError
from runtime.messages import (
    AssistantMessage,
    Message,
    Part,
    Reasoning,
    Request,
    Response,
    StopReason,
    Text,
    ToolCall,
    ToolResult,
    Usage,
)
from runtime.providers import wire
from runtime.providers.history import CallIds
from runtime.providers.toolset import Toolset
from runtime.providers.wire import Json, count, mapping, mappings, string
from runtime.tools.schemas import ANTHROPIC

# The API demands a figure. This one is within what the SDK allows a call that is not streamed.
DEFAULT_OUTPUT_TOKENS = 16_000

_STOPS = {
    "max_tokens": StopReason.TRUNCATED,
    "refusal": StopReason.REFUSAL,
    "pause_turn": StopReason.PAUSED,
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")


class AnthropicMessages:
    path = "/v1/messages"
    call_ids = CallIds(re.compile(r"[a-zA-Z0-9_-]+"), prefix="toolu_")

    def __init__(self, model: str) -> None:
        self.model = model
        self.dialect = ANTHROPIC
        self.strict = True

    def encode(self, request: Request, history: Sequence[Message], tools: Toolset) -> Json:
        body: Json = {
            "model": self.model,
            "max_tokens": request.max_output_tokens or DEFAULT_OUTPUT_TOKENS,
            "messages": _messages(history),
        }
        if request.system:
            body["system"] = request.system
        if tools.tools:
            body["tools"] = [
                {
                    "name": tool.name,
                    "description": tool.spec.description,
                    "input_schema": tool.parameters.schema,
                    "strict": tool.parameters.strict,
                }
                for tool in tools.tools
            ]
        return body

    def assemble(self, events: Iterable[Json]) -> Json:
        blocks: dict[int, Json] = {}
        usage: Json = {}
        stop, finished = None, False
        for event in events:
            index, delta = count(event.get("index")), mapping(event.get("delta"))
            match event.get("type"):
                case "message_start":
                    usage |= mapping(mapping(event.get("message")).get("usage"))
                case "content_block_start":
                    blocks[index] = mapping(event.get("content_block"))
                case "content_block_delta":
                    block = blocks.setdefault(index, {"type": "text"})
                    for field in delta.keys() & _DELTA_FIELDS:
                        block[field] = string(block.get(field)) + string(delta[field])
                case "message_delta":
                    stop = delta.get("stop_reason") or stop
                    usage |= {k: v for k, v in mapping(event.get("usage")).items() if v}
                case "message_stop":
                    finished = True
        if not (stop or finished):
            raise wire.cut_off()
        return {"content": list(blocks.values()), "stop_reason": stop, "usage": usage}

    def decode(self, reply: Json, origin: str) -> Response:
        reason = string(reply.get("stop_reason"))
        if reason == "model_context_window_exceeded":
            message = "The model's context window filled up before the reply was finished."
            raise ProviderError(Failure.of(FailureKind.CONTEXT_OVERFLOW, message))
        content = reply.get("content")
        if isinstance(content, str):
            content = [{"type": "text", "text": content}]
        if not isinstance(content, list):
            raise wire.unexpected(reply, "content")
        usage = mapping(reply.get("usage"))
        read = sum(count(usage.get(name)) for name in _INPUT_COUNTS)
        tokens = Usage(read, count(usage.get("output_tokens")))
        if reason == "schema_enforcement_failed":
            # The API says to discard such a reply and run none of its calls.
            return Response(AssistantMessage((), origin), StopReason.TRUNCATED, tokens)
        said = AssistantMessage(tuple(_parts(mappings(content), origin)), origin)
        stop = _STOPS.get(reason, StopReason.TOOL_CALLS if said.tool_calls else StopReason.END)
        return Response(said, stop, tokens)


def _messages(history: Sequence[Message]) -> list[Json]:
    """Results travel as the user's, and all of one reply's results in the very next message."""
    sent: list[Json] = []
    for message in history:
        role = "assistant" if isinstance(message, AssistantMessage) else "user"
        if not sent or sent[-1]["role"] != role:
            sent.append({"role": role, "content": []})
        sent[-1]["content"].extend(_blocks(message))
    return sent


def _blocks(message: Message) -> Iterator[Json]:
    if isinstance(message, ToolResult):
        block = {"type": "tool_result", "tool_use_id": message.call_id, "content": message.content}
        yield block | ({"is_error": True} if message.is_error else {})
    elif isinstance(message, AssistantMessage):
        yield from map(_block, message.parts)
    else:
        for image in message.images:
            source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
            yield {"type": "image", "source": source}
        if message.text.strip():
            yield {"type": "text", "text": message.text}
        elif not message.images:
            yield {"type": "text", "text": "(empty message)"}


def _block(part: Part) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    if isinstance(part, Reasoning):
        return dict(part.payload)
    arguments = json.loads(part.arguments)
    return {"type": "tool_use", "id": part.id, "name": part.name, "input": arguments}


def _parts(blocks: list[Json], origin: str) -> Iterator[Part]:
    for block in blocks:
        match block.get("type"):
            case "text" if text := string(block.get("text")):
                yield Text(text)
            case "thinking" | "redacted_thinking":
                yield Reasoning(origin, block)
            case "tool_use":
                arguments = wire.argument_text(block.get("partial_json") or block.get("input"))
                yield ToolCall(string(block.get("id")), string(block.get("name")), arguments)

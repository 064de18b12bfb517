"""Chat Completions, as llama.cpp, vLLM, Ollama and gateways speak it."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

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
    UserMessage,
)
from runtime.providers import wire
from runtime.providers.history import CallIds
from runtime.providers.images import data_url
from runtime.providers.toolset import SentTool, Toolset
from runtime.providers.wire import Json, count, mapping, mappings, string
from runtime.tools.schemas import OPENAI

# Servers put reasoning in one of these, and some insist on having it back.
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
# Others leave it at the start of the text. It goes back there, as MiniMax's models need.
_INLINE_THOUGHTS = re.compile(r"\s*<think>.*?</think>\s*", re.DOTALL)
_INLINE = "inline"
# Gemini hangs its signature on the call itself.
_CALL_EXTRA = "extra_content"
# OpenAI's reasoning models refuse `max_tokens`; most other servers know nothing else.
_NEWER_LIMIT_NAME = re.compile(r"(?:^|/)(?:gpt-[5-9]|o\d)")


class ChatCompletions:
    path = "/chat/completions"
    call_ids = CallIds(re.compile(r".{1,200}"), prefix="")

    def __init__(self, model: str, *, strict: bool = True) -> None:
        self.model = model
        self.dialect = OPENAI
        self.strict = strict
        self._limit = "max_completion_tokens" if _NEWER_LIMIT_NAME.search(model) else "max_tokens"

    def encode(self, request: Request, history: Sequence[Message], tools: Toolset) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {"model": self.model, "messages": system + _messages(history)}
        if tools.tools:
            body["tools"] = [self._tool(tool) for tool in tools.tools]
        if request.max_output_tokens:
            body[self._limit] = request.max_output_tokens
        return body

    def _tool(self, tool: SentTool) -> Json:
        function: Json = {
            "name": tool.name,
            "description": tool.spec.description,
            "parameters": tool.parameters.schema,
        }
        if self.strict:
            function["strict"] = tool.parameters.strict
        return {"type": "function", "function": function}

    def assemble(self, events: Iterable[Json]) -> Json:
        message: Json = {}
        calls: list[Json] = []
        choice: Json = {"message": message}
        usage, finished = None, False
        for event in events:
            usage = event.get("usage") or usage
            finished |= event.get("type") == wire.DONE
            for chunk in mappings(event.get("choices"))[:1]:
                delta = dict(mapping(chunk.get("delta") or chunk.get("message")))
                for piece in mappings(delta.pop("tool_calls", None)):
                    _extend_calls(calls, piece)
                _extend(message, delta)
                if chunk.get("finish_reason"):
                    choice |= {key: chunk.get(key) for key in ("finish_reason", "error")}
                    finished = True
        if not finished:
            raise wire.cut_off()
        message["tool_calls"] = calls
        return {"choices": [choice], "usage": usage}

    def decode(self, reply: Json, origin: str) -> Response:
        choices = mappings(reply.get("choices"))
        choice = choices[0] if choices else {}
        finish = choice.get("finish_reason")
        if choice.get("error"):
            raise wire.reported({"error": choice["error"]})
        if finish == "content_filter":
            raise wire.filtered()
        if finish == "error":
            message = "The server ended the reply with an error, and did not say which."
            raise ProviderError(Failure.of(FailureKind.SERVER_ERROR, message))
        if not isinstance(choice.get("message"), dict):
            raise wire.unexpected(reply, "choice with a message")
        said = AssistantMessage(tuple(_parts(choice["message"], origin)), origin)
        if finish in ("length", "model_length"):
            stop = StopReason.TRUNCATED
        elif said.tool_calls:
            stop = StopReason.TOOL_CALLS
        else:
            stop = StopReason.REFUSAL if choice["message"].get("refusal") else StopReason.END
        usage = mapping(reply.get("usage"))
        tokens = Usage(count(usage.get("prompt_tokens")), count(usage.get("completion_tokens")))
        return Response(said, stop, tokens)


def _messages(history: Sequence[Message]) -> list[Json]:
    """Neighbours of one role are joined, since many chat templates insist that roles alternate."""
    joined: list[Message] = []
    for message in history:
        match joined[-1] if joined else None, message:
            case UserMessage() as last, UserMessage() as user:
                joined[-1] = UserMessage(f"{last.text}\n\n{user.text}", last.images + user.images)
            case AssistantMessage() as last, AssistantMessage() as assistant:
                joined[-1] = AssistantMessage(last.parts + assistant.parts)
            case _:
                joined.append(message)
    return [_message(message) for message in joined]


def _message(message: Message) -> Json:
    if isinstance(message, ToolResult):
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
    if isinstance(message, AssistantMessage):
        return _assistant(message)
    if not message.images:
        return {"role": "user", "content": message.text}
    text: list[Json] = [{"type": "text", "text": message.text}] if message.text else []
    images = [{"type": "image_url", "image_url": {"url": data_url(i)}} for i in message.images]
    return {"role": "user", "content": text + images}


def _assistant(message: AssistantMessage) -> Json:
    sent: Json = {"role": "assistant", "content": message.text or None}
    extra: Json = {}
    for part in message.parts:
        if isinstance(part, Reasoning) and _INLINE in part.payload:
            sent["content"] = part.payload[_INLINE] + message.text
        elif isinstance(part, Reasoning):
            (extra if _CALL_EXTRA in part.payload else sent).update(part.payload)
        elif isinstance(part, ToolCall):
            function = {"name": part.name, "arguments": part.arguments}
            call = {"id": part.id, "type": "function", "function": function, **extra}
            sent.setdefault("tool_calls", []).append(call)
            extra = {}
    return sent


def _parts(message: Json, origin: str) -> Iterable[Part]:
    if thoughts := {key: message[key] for key in _REASONING_FIELDS if message.get(key)}:
        yield Reasoning(origin, thoughts)
    content = message.get("content")
    text = string(content) or "".join(string(part.get("text")) for part in mappings(content))
    if inline := _INLINE_THOUGHTS.match(text):
        yield Reasoning(origin, {_INLINE: inline[0]})
        text = text[inline.end() :]
    if text := text or string(message.get("refusal")):
        yield Text(text)
    calls = mappings(message.get("tool_calls"))
    if not calls and message.get("function_call"):
        calls = [{"function": message["function_call"]}]
    for call in calls:
        if call.get(_CALL_EXTRA):
            yield Reasoning(origin, {_CALL_EXTRA: call[_CALL_EXTRA]})
        function = mapping(call.get("function"))
        arguments = wire.argument_text(function.get("arguments"))
        yield ToolCall(string(call.get("id")), string(function.get("name")), arguments)


def _extend_calls(calls: list[Json], piece: Json) -> None:
    """Pieces of a call share an index. Some servers leave it out, or give every call index 0."""
    same = [call for call in calls if call.get("index") == piece.get("index")]
    if not same or (piece.get("id") and same[-1].get("id") not in (None, "", piece["id"])):
        calls.append({**piece, "function": dict(mapping(piece.get("function")))})
        return
    function, more = same[-1]["function"], mapping(piece.get("function"))
    function["name"] = function.get("name") or more.get("name")
    _extend(function, {"arguments": more.get("arguments")})


def _extend(whole: Json, delta: dict[str, Any]) -> None:
    for key, value in delta.items():
        if isinstance(value, str | list) and type(whole.get(key)) is type(value):
            whole[key] += value
        elif value is not None:
            whole[key] = value

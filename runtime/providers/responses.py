"""OpenAI's Responses API, used without server-side storage."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from runtime.messages import (
    AssistantMessage,
    Message,
    Part,
    Phase,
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
from runtime.providers.images import data_url
from runtime.providers.toolset import Toolset
from runtime.providers.wire import Json, count, mapping, mappings, string
from runtime.tools.schemas.dialects import OPENAI, OPENAI_FINE_TUNED

MIN_OUTPUT_TOKENS = 16

# These answer 400 when they are asked for encrypted reasoning.
_NO_REASONING = re.compile(r"(?:ft:)?(?:gpt-[34]|chatgpt-)")
_PHASES = {phase.value: phase for phase in Phase}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "response.done")


class Responses:
    path = "/responses"
    call_ids = CallIds(re.compile(r".{1,64}"), prefix="call_")

    def __init__(self, model: str) -> None:
        self.model = model
        self.dialect = OPENAI_FINE_TUNED if model.startswith("ft:") else OPENAI
        self.strict = True

    def encode(self, request: Request, history: Sequence[Message], tools: Toolset) -> Json:
        items = [item for message in history for item in _items(message)]
        body: Json = {"model": self.model, "input": items, "store": False}
        if request.system:
            body["instructions"] = request.system
        if not _NO_REASONING.match(self.model):
            body["include"] = ["reasoning.encrypted_content"]
        if tools.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.spec.description,
                    "parameters": tool.parameters.schema,
                    "strict": tool.parameters.strict,
                }
                for tool in tools.tools
            ]
        if request.max_output_tokens:
            body["max_output_tokens"] = max(request.max_output_tokens, MIN_OUTPUT_TOKENS)
        return body

    def assemble(self, events: Iterable[Json]) -> Json:
        items = []
        for event in events:
            if event.get("type") == "response.output_item.done":
                items.append(event.get("item"))
            elif event.get("type") in _LAST_EVENTS:
                reply = mapping(event.get("response"))
                status = event["type"].removeprefix("response.")
                # Some servers do not repeat the items in the last event.
                return {"status": status, **reply, "output": reply.get("output") or items}
        raise wire.cut_off()

    def decode(self, reply: Json, origin: str) -> Response:
        if reply.get("error") or reply.get("status") in ("failed", "cancelled"):
            raise wire.reported({"error": reply.get("error") or f"The response {reply['status']}."})
        if mapping(reply.get("incomplete_details")).get("reason") == "content_filter":
            raise wire.filtered()
        if not isinstance(reply.get("output"), list):
            raise wire.unexpected(reply, "output")
        items = mappings(reply["output"])
        said = AssistantMessage(tuple(_parts(items, origin)), origin)
        if reply.get("status") in ("incomplete", "in_progress", "queued"):
            stop = StopReason.TRUNCATED
        elif said.tool_calls:
            stop = StopReason.TOOL_CALLS
        elif any(p.get("type") == "refusal" for i in items for p in mappings(i.get("content"))):
            stop = StopReason.REFUSAL
        else:
            stop = StopReason.END
        usage = mapping(reply.get("usage"))
        tokens = Usage(count(usage.get("input_tokens")), count(usage.get("output_tokens")))
        return Response(said, stop, tokens)


def _items(message: Message) -> Iterator[Json]:
    if isinstance(message, ToolResult):
        output = message.content
        yield {"type": "function_call_output", "call_id": message.call_id, "output": output}
    elif isinstance(message, AssistantMessage):
        item_id = ""
        for part in message.parts:
            if isinstance(part, Reasoning):
                yield part.payload["item"]
                item_id = part.payload["next_id"]
            else:
                yield _text(part, item_id) if isinstance(part, Text) else _call(part, item_id)
                item_id = ""
    elif message.images:
        text: list[Json] = [{"type": "input_text", "text": message.text}] if message.text else []
        images = [
            {"type": "input_image", "image_url": data_url(image), "detail": "auto"}
            for image in message.images
        ]
        yield {"role": "user", "content": text + images}
    else:
        yield {"role": "user", "content": message.text}


def _text(text: Text, item_id: str) -> Json:
    item: Json = {"role": "assistant", "content": text.text}
    if item_id:
        content = [{"type": "output_text", "text": text.text, "annotations": []}]
        item |= {"type": "message", "id": item_id, "status": "completed", "content": content}
    return item | ({"phase": text.phase} if text.phase else {})


def _call(call: ToolCall, item_id: str) -> Json:
    item = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
    return {"type": "function_call", **item} | ({"id": item_id} if item_id else {})


def _parts(items: list[Json], origin: str) -> list[Part]:
    parts: list[Part] = []
    for item in items:
        part = _part(item, origin)
        if part is None:
            continue
        # The API pairs reasoning with the item after it by that item's id.
        if parts and isinstance(last := parts[-1], Reasoning):
            parts[-1] = replace(last, payload={**last.payload, "next_id": string(item.get("id"))})
        parts.append(part)
    return parts


def _part(item: Json, origin: str) -> Part | None:
    match item.get("type", "message"):
        # Nothing is stored, so reasoning without its content could not be sent back.
        case "reasoning" if item.get("encrypted_content"):
            kept = {k: v for k, v in item.items() if v is not None and k != "status"}
            return Reasoning(origin, {"item": {"summary": [], **kept}, "next_id": ""})
        case "function_call":
            arguments = wire.argument_text(item.get("arguments"))
            call_id = string(item.get("call_id") or item.get("id"))
            return ToolCall(call_id, string(item.get("name")), arguments)
        case "message":
            pieces = mappings(item.get("content"))
            text = "".join(string(piece.get("text") or piece.get("refusal")) for piece in pieces)
            text = text or string(item.get("content"))
            return Text(text, _PHASES.get(string(item.get("phase")))) if text.strip() else None
    return None

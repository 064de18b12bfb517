"""Reads a successful reply, whether the server answered with JSON or with an event stream."""

import json
import re
from collections.abc import Iterator

import httpx2

from runtime.failures import Failure, FailureKind, ProviderError
from runtime.failures.replies import classify_reply
from runtime.providers import wire
from runtime.providers.wire import Json, Wire

_STREAM = re.compile(r"\s*(?:data|event|id|retry|error)?:")
# llama.cpp has sent errors under a field of their own, which the standard tells readers to skip.
_ERROR_FIELD = re.compile(r"^error:", re.MULTILINE)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def body_text(data: bytes) -> str:
    """The declared character set is ignored, because a wrong one makes httpx raise."""
    return data.decode("utf-8-sig", errors="replace")


def read_body(data: bytes, content_type: str, protocol: Wire) -> Json:
    text = body_text(data)
    if _STREAM.match(text):
        return protocol.assemble(_events(text))
    try:
        reply = _loads(text)
    except (ValueError, RecursionError):
        if not text.strip() or text.lstrip().startswith("{"):
            message = f"The reply is not whole JSON: {text[:2000].strip() or 'it is empty.'}"
            raise ProviderError(Failure.of(FailureKind.SERVER_ERROR, message)) from None
        reply = None
    if not isinstance(reply, dict):
        raise classify_reply(200, {"content-type": content_type}, text)
    _check_for_error(reply)
    return reply


def _events(text: str) -> Iterator[Json]:
    stream = httpx2.Response(
        200,
        headers={"content-type": "text/event-stream"},
        text=_ERROR_FIELD.sub("event: error\ndata:", text) + "\n\n",
        request=httpx2.Request("POST", "/"),
    )
    for event in httpx2.EventSource(stream, max_event_size=None):
        if event.event == "error":
            raise classify_reply(200, {}, event.data)
        if event.data.strip() == "[DONE]":
            yield {"type": wire.DONE}
        elif event.data.strip():
            try:
                payload = {"type": event.event, **wire.mapping(_loads(event.data))}
            except (ValueError, RecursionError):
                raise wire.cut_off() from None
            _check_for_error(payload)
            yield payload


def _check_for_error(body: Json) -> None:
    if body.get("error"):
        raise wire.reported({"error": body["error"], "code": body.get("code")})
    if "error" in (body.get("type"), body.get("object")):
        raise wire.reported(body)


def _loads(text: str) -> object:
    value = json.loads(text)
    if _SURROGATE.search(text):
        # Half of a pair, from a reply cut inside a character, could be neither stored nor resent.
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value

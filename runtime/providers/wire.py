"""What a wire protocol must provide, and tolerant readers for the JSON that servers send."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from runtime.failures import Failure, FailureKind, ProviderError
from runtime.failures.replies import CHECK_BASE_URL, classify_reply
from runtime.messages import Message, Request, Response
from runtime.providers.history import CallIds
from runtime.providers.toolset import Toolset
from runtime.tools.schemas import Dialect

Json = dict[str, Any]

# The type of the event that stands for a stream's closing `[DONE]`.
DONE = "done"


class Wire(Protocol):
    """Translates between the neutral types and one API's JSON. It does no input or output."""

    path: str
    call_ids: CallIds
    dialect: Dialect
    strict: bool

    def encode(self, request: Request, history: Sequence[Message], tools: Toolset) -> Json: ...

    def assemble(self, events: Iterable[Json]) -> Json:
        """The reply that a stream of events adds up to."""

    def decode(self, reply: Json, origin: str) -> Response: ...


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**53 else 0


def argument_text(value: object) -> str:
    """Arguments come as text or, from Anthropic and some local servers, as an object."""
    if value is None:
        return "{}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def reported(body: Json) -> ProviderError:
    return classify_reply(200, {}, json.dumps(body))


def unexpected(reply: Json, expected: str) -> ProviderError:
    """For a 200 without the protocol's reply in it. It may still be an error in disguise."""
    error = classify_reply(200, {}, json.dumps(reply))
    if error.failure.kind is not FailureKind.UNKNOWN:
        return error
    message = f"The reply has no {expected}: {json.dumps(reply)[:2000]}"
    return ProviderError(Failure.of(FailureKind.UNKNOWN, message, next_step=CHECK_BASE_URL))


def cut_off() -> ProviderError:
    return ProviderError(Failure.of(FailureKind.CONNECTION, "The reply ended before it was whole."))


def filtered() -> ProviderError:
    message = "The reply was stopped by the provider's content filter."
    return ProviderError(Failure.of(FailureKind.CONTENT_FILTER, message))

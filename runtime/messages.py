"""A conversation in a form that belongs to no provider, and one exchange with a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field


class Phase(StrEnum):
    """Whether the model meant its text as a remark in passing or as its answer."""

    COMMENTARY = "commentary"
    FINAL_ANSWER = "final_answer"


class StopReason(StrEnum):
    END = "end"
    TOOL_CALLS = "tool_calls"
    # Cut short by a limit. Its calls may be half written: run none of them.
    TRUNCATED = "truncated"
    # The model declined; its words, if any, are the reply's text.
    REFUSAL = "refusal"
    # The provider paused a long reply. Send the history again to let it go on.
    PAUSED = "paused"


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    base64: str


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    phase: Phase | None = None
    type: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class ToolCall:
    """`arguments` is text, because what a model writes need not be JSON."""

    id: str
    name: str
    arguments: str
    type: Literal["tool_call"] = "tool_call"


@dataclass(frozen=True, slots=True)
class Reasoning:
    """A provider's own record of its thinking. It goes back, unedited, only to `origin`."""

    origin: str
    payload: Mapping[str, Any]
    type: Literal["reasoning"] = "reasoning"


Part = Annotated[Text | ToolCall | Reasoning, Field(discriminator="type")]


@dataclass(frozen=True, slots=True)
class UserMessage:
    text: str
    images: tuple[Image, ...] = ()
    role: Literal["user"] = "user"


@dataclass(frozen=True, slots=True)
class AssistantMessage:
    """`origin` is the reference of the model that wrote it."""

    parts: tuple[Part, ...]
    origin: str = ""
    role: Literal["assistant"] = "assistant"

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def phase(self) -> Phase | None:
        """The phase of the closing text, where the provider gave one."""
        return next((p.phase for p in reversed(self.parts) if isinstance(p, Text)), None)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(part for part in self.parts if isinstance(part, ToolCall))


@dataclass(frozen=True, slots=True)
class ToolResult:
    call_id: str
    content: str
    is_error: bool = False
    role: Literal["tool"] = "tool"


# Pydantic reads and writes these: `TypeAdapter(list[Message])`, or a field of a model.
Message = Annotated[UserMessage | AssistantMessage | ToolResult, Field(discriminator="role")]


@dataclass(frozen=True, eq=False)
class ToolSpec:
    """A tool as a model sees it. Make each one once: its adapted schemas are kept by identity."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Request:
    """With no `max_output_tokens`, none is reserved unless the protocol demands a figure."""

    system: str
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    max_output_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Usage:
    """`input_tokens` includes cached tokens. Both are 0 when the server does not count."""

    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens
        )


@dataclass(frozen=True, slots=True)
class Response:
    message: AssistantMessage
    stop: StopReason
    usage: Usage = Usage()


class Model(Protocol):
    """Holds no conversation, so many trials on one event loop can share it."""

    @property
    def reference(self) -> str: ...

    @property
    def context_window(self) -> int | None: ...

    async def complete(self, request: Request) -> Response:
        """Return the next reply, or raise `runtime.failures.ProviderError`."""

    async def aclose(self) -> None: ...

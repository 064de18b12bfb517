"""Makes a neutral history acceptable to the model that is about to read it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from runtime.messages import (
    AssistantMessage,
    Message,
    Part,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    UserMessage,
)
from runtime.providers.toolset import Toolset

NO_RESULT = "No result was recorded for this call. Whether it took effect is unknown."
NO_OUTPUT = "(no output)"


@dataclass(frozen=True, slots=True)
class CallIds:
    """The call ids that a protocol takes, and the prefix of those that we make for it."""

    legal: re.Pattern[str]
    prefix: str

    def make(self, seed: str) -> str:
        # The same each time, so that prompt caches still match. Mistral wants nine characters.
        return self.prefix + hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:9]


def for_target(
    messages: Sequence[Message], reference: str, ids: CallIds, tools: Toolset
) -> list[Message]:
    """Each call is followed by its result under an id of the target's; foreign reasoning goes."""
    sent: list[Message] = []
    used: set[str] = set()
    for index, message in enumerate(messages):
        if isinstance(message, UserMessage):
            sent.append(message)
        elif isinstance(message, AssistantMessage):
            waiting = _results_after(messages, index)
            parts: list[Part] = []
            results = []
            for part in _kept_parts(message, reference):
                if isinstance(part, ToolCall):
                    call_id = _id_for(part, message.origin == reference, ids, used)
                    results.append(_take_result(waiting, part, call_id))
                    part = tools.replay(part, call_id)
                parts.append(part)
            if parts:
                sent += [AssistantMessage(tuple(parts), message.origin), *results]
    return sent


def _kept_parts(message: AssistantMessage, reference: str) -> list[Part]:
    parts = [
        part
        for part in message.parts
        if not (isinstance(part, Reasoning) and part.origin != reference)
        and not (isinstance(part, Text) and not part.text.strip())
    ]
    # Reasoning that led to nothing is refused.
    while parts and isinstance(parts[-1], Reasoning):
        parts.pop()
    return parts


def _id_for(call: ToolCall, own: bool, ids: CallIds, used: set[str]) -> str:
    keep = own and ids.legal.fullmatch(call.id) and call.id not in used
    call_id = call.id if keep else ids.make(f"{len(used)}:{call.id}")
    used.add(call_id)
    return call_id


def _results_after(messages: Sequence[Message], index: int) -> list[ToolResult]:
    later = (messages[position] for position in range(index + 1, len(messages)))
    following = takewhile(lambda message: not isinstance(message, AssistantMessage), later)
    return [message for message in following if isinstance(message, ToolResult)]


def _take_result(waiting: list[ToolResult], call: ToolCall, call_id: str) -> ToolResult:
    for position, result in enumerate(waiting):
        if result.call_id == call.id:
            del waiting[position]
            content = result.content if result.content.strip() else NO_OUTPUT
            return ToolResult(call_id, content, result.is_error)
    return ToolResult(call_id, NO_RESULT, is_error=True)

"""Keeps a conversation alive when a provider no longer accepts its own earlier reasoning.

Anthropic binds a thinking block to everything before it, so compaction or a changed system
prompt spoils it. OpenAI's encrypted reasoning is spoilt by a change of organisation.
"""

from dataclasses import replace

from runtime.failures import FailureKind, ProviderError
from runtime.messages import AssistantMessage, Message, Model, Part, Reasoning, Request, Response


class DroppingStaleReasoning:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._stale: set[int] = set()
        self.reference = model.reference
        self.context_window = model.context_window

    async def complete(self, request: Request) -> Response:
        request = self._without_stale(request)
        try:
            return await self._model.complete(request)
        except ProviderError as error:
            if error.failure.kind is not FailureKind.REPLAY_INVALID:
                raise
            replies = (m for m in request.messages if isinstance(m, AssistantMessage))
            sent = {_mark(part) for reply in replies for part in reply.parts if self._is_own(part)}
            if not sent:
                raise
        self._stale |= sent
        return await self._model.complete(self._without_stale(request))

    async def aclose(self) -> None:
        await self._model.aclose()

    def _is_own(self, part: Part) -> bool:
        return isinstance(part, Reasoning) and part.origin == self.reference

    def _without_stale(self, request: Request) -> Request:
        if not self._stale:
            return request
        return replace(request, messages=tuple(map(self._pruned, request.messages)))

    def _pruned(self, message: Message) -> Message:
        if not isinstance(message, AssistantMessage):
            return message
        kept = (p for p in message.parts if not (self._is_own(p) and _mark(p) in self._stale))
        return replace(message, parts=tuple(kept))


def _mark(part: Part) -> int:
    return hash(repr(part))

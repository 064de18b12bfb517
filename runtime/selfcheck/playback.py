"""A model that plays back given replies, and keeps the requests that it was sent."""

import asyncio
import json
import secrets
from collections import deque

from runtime.failures import Failure, FailureKind, Overflow, ProviderError
from runtime.messages import (
    AssistantMessage,
    Phase,
    Request,
    Response,
    StopReason,
    Text,
    ToolCall,
    Usage,
)
from runtime.selfcheck.checks import CheckFailed

REFERENCE = "scripted/playback"
USAGE = Usage(input_tokens=100, output_tokens=10)


class Hang:
    """A reply that never comes."""


Step = str | Response | ProviderError | Hang


def say(text: str, *, stop: StopReason = StopReason.END, phase: Phase | None = None) -> Response:
    return Response(AssistantMessage((Text(text, phase),), REFERENCE), stop, USAGE)


def tool_call(name: str, /, **arguments: object) -> ToolCall:
    return ToolCall(f"call_{secrets.token_hex(6)}", name, json.dumps(arguments))


def calls(*made: ToolCall, stop: StopReason = StopReason.TOOL_CALLS) -> Response:
    return Response(AssistantMessage(made, REFERENCE), stop, USAGE)


def call(name: str, /, **arguments: object) -> Response:
    return calls(tool_call(name, **arguments))


def plan(**statuses: str) -> Response:
    return call("update_plan", plan=[{"step": s, "status": v} for s, v in statuses.items()])


def fail(kind: FailureKind, overflow: Overflow | None = None) -> ProviderError:
    return ProviderError(Failure.of(kind, f"A scripted {kind} failure."), overflow=overflow)


class Playback:
    reference = REFERENCE

    def __init__(self, *steps: Step, context_window: int | None = None) -> None:
        self.context_window = context_window
        self.requests: list[Request] = []
        self.hanging = asyncio.Event()
        self._steps = deque(steps)

    async def complete(self, request: Request) -> Response:
        self.requests.append(request)
        if not self._steps:
            raise CheckFailed(f"Model call {len(self.requests)} is one more than was expected.")
        step = self._steps.popleft()
        if isinstance(step, ProviderError):
            raise step
        if isinstance(step, Hang):
            self.hanging.set()
            return await asyncio.Future[Response]()
        return say(step) if isinstance(step, str) else step

    async def aclose(self) -> None:
        pass

"""One attempt at a model behind HTTP: a wire protocol, an SDK and credentials put together."""

import asyncio
import secrets
from dataclasses import dataclass, replace

from pydantic_core import to_json

from runtime.failures import Failure, FailureKind, ProviderError, redact_keys
from runtime.failures.replies import classify_reply
from runtime.messages import AssistantMessage, Part, Request, Response, Text, ToolCall
from runtime.providers.bodies import body_text, read_body
from runtime.providers.credentials import Credentials
from runtime.providers.history import for_target
from runtime.providers.sdks import Sdk
from runtime.providers.toolset import Toolset, toolset_for
from runtime.providers.wire import Json, Wire

_FRESH_TOKEN_REFUSED = (
    "A fresh token was refused too. Check that OPENAI_OAUTH_FILE is for this API, or sign in again."
)


@dataclass(frozen=True, slots=True)
class RemoteModel:
    reference: str
    context_window: int | None
    wire: Wire
    sdk: Sdk
    credentials: Credentials
    timeout: float

    async def complete(self, request: Request) -> Response:
        tools = toolset_for(request.tools, self.wire.dialect, self.wire.strict)
        history = for_target(request.messages, self.reference, self.wire.call_ids, tools)
        body = to_json(self.wire.encode(request, history, tools))
        response = self.wire.decode(await self._send_signed_in(body), self.reference)
        return replace(response, message=self._received(response.message, request, tools))

    async def aclose(self) -> None:
        await self.sdk.aclose()

    async def _send_signed_in(self, body: bytes) -> Json:
        secret = await self.credentials.secret()
        try:
            return await self._send(body, secret)
        except ProviderError as error:
            if error.failure.kind is not FailureKind.AUTH_INVALID:
                raise
            if not await self.credentials.renew(secret):
                raise
        try:
            return await self._send(body, await self.credentials.secret())
        except ProviderError as error:
            if error.failure.kind is FailureKind.AUTH_INVALID:
                error.failure = replace(error.failure, next_step=_FRESH_TOKEN_REFUSED)
            raise

    async def _send(self, body: bytes, secret: str | None) -> Json:
        try:
            async with asyncio.timeout(self.timeout):
                reply = await self.sdk.post(self.wire.path, body, secret)
        except TimeoutError:
            message = f"No reply from {self.reference} within {self.timeout:g} seconds."
            raise ProviderError(Failure.of(FailureKind.TIMEOUT, message)) from None
        if not reply.is_success:
            raise classify_reply(reply.status_code, reply.headers, body_text(reply.content))
        return read_body(reply.content, reply.headers.get("content-type", ""), self.wire)

    def _received(
        self, said: AssistantMessage, request: Request, tools: Toolset
    ) -> AssistantMessage:
        """Some servers omit or repeat call ids, and some echo the key as the model's words."""
        earlier = (m for m in request.messages if isinstance(m, AssistantMessage))
        used = {"", *(call.id for message in earlier for call in message.tool_calls)}
        parts: list[Part] = []
        for part in said.parts:
            if isinstance(part, ToolCall):
                if part.id in used:
                    part = replace(part, id=self.wire.call_ids.make(secrets.token_hex()))
                used.add(part.id)
                part = tools.receive(part)
            elif isinstance(part, Text):
                part = replace(part, text=redact_keys(part.text))
            parts.append(part)
        return AssistantMessage(tuple(parts), said.origin)

"""Sends a request through a provider's official SDK, which is imported only here and late.

The SDKs' typed methods spend most of a call on checking parameters and building models. Their
documented `post` does neither, and leaves the reply's bytes to a more tolerant reader.
"""

from collections.abc import Mapping
from typing import Any, Protocol

import httpx2

from runtime.providers.connections import Connections
from runtime.providers.transport import CONNECT_SECONDS, Route

# Each attempt has one overall deadline, so only connecting needs a limit of its own.
_TIMEOUT = httpx2.Timeout(None, connect=CONNECT_SECONDS)
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")


class Sdk(Protocol):
    async def post(self, path: str, body: bytes, secret: str | None) -> httpx2.Response:
        """The server's answer, whatever its status. Raises ProviderError if none came."""

    async def aclose(self) -> None: ...


class OpenAiSdk:
    def __init__(self, route: Route, *, third_party: bool) -> None:
        import openai

        self._openai = openai
        self._route = route
        # Each request brings its own secret; a stand-in keeps the SDK from reading OPENAI_API_KEY.
        self._client = openai.AsyncOpenAI(api_key="unset", **_client_options(route))
        # Given a whole URL, the SDK does not rebuild one on every call.
        self._base = str(self._client.base_url).rstrip("/")
        self._omitted = {}
        if third_party:
            # The SDK fills in headers from OPENAI_* variables, which are for OpenAI alone.
            extra = (h for h in self._client.default_headers if h.lower() not in _PLAIN_HEADERS)
            self._omitted = dict.fromkeys(extra, openai.omit)

    async def post(self, path: str, body: bytes, secret: str | None) -> httpx2.Response:
        authorization = f"Bearer {secret}" if secret else self._openai.omit
        headers: Mapping[str, Any] = {**self._omitted, "Authorization": authorization}
        try:
            return await self._client.post(
                self._base + path,
                cast_to=httpx2.Response,
                content=body,
                options={"headers": headers},
            )
        except self._openai.APIStatusError as error:
            return error.response
        except (self._openai.APIConnectionError, httpx2.HTTPError, OSError) as error:
            raise self._route.failure(error) from None

    async def aclose(self) -> None:
        await self._client.close()


class AnthropicSdk:
    """Its key never changes, so the SDK holds it and chooses the header."""

    def __init__(self, route: Route, key: str) -> None:
        import anthropic

        self._anthropic = anthropic
        self._route = route
        self._client = anthropic.AsyncAnthropic(api_key=key, **_client_options(route))

    async def post(self, path: str, body: bytes, secret: str | None) -> httpx2.Response:
        try:
            return await self._client.post(path, cast_to=httpx2.Response, content=body)
        except self._anthropic.APIStatusError as error:
            return error.response
        except (self._anthropic.APIConnectionError, httpx2.HTTPError, OSError) as error:
            raise self._route.failure(error) from None

    async def aclose(self) -> None:
        await self._client.close()


def _client_options(route: Route) -> dict[str, Any]:
    http = httpx2.AsyncClient(transport=Connections(route), timeout=_TIMEOUT, trust_env=False)
    return {
        "base_url": route.url.copy_with(query=None),
        "default_query": dict(route.url.params),
        "http_client": http,
        "timeout": _TIMEOUT,
        "max_retries": 0,
    }

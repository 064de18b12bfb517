"""Real faults on the way to a provider, none of which needs a network."""

import asyncio
import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from unittest import mock
from urllib.parse import parse_qs

from runtime.selfcheck.servers.loopback import LoopbackServer, Received, Reply
from runtime.selfcheck.servers.provider import ProviderServer


@contextmanager
def closed_port() -> Iterator[str]:
    """The URL of a port that is ours, so that nobody else can take it, but is not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def refusing_proxy(status: int = 407) -> LoopbackServer:
    return LoopbackServer(lambda _: Reply(status, "", {"proxy-authenticate": "Basic"}))


@contextmanager
def failing_resolver(code: int = socket.EAI_NONAME) -> Iterator[None]:
    """Give the running event loop a resolver that knows no names and asks nobody."""
    error = socket.gaierror(code, "Name or service not known")
    with mock.patch.object(asyncio.get_running_loop(), "getaddrinfo", side_effect=error):
        yield


class TokenServer(LoopbackServer):
    """Grants the key of `api`, in exchange for a refresh token that works once."""

    def __init__(self, api: ProviderServer) -> None:
        super().__init__(self._answer)
        self.api = api
        self.refresh_token = token_hex(16)

    def sign_in(self, path: Path, **overrides: object) -> dict[str, str]:
        """Write an OAuth file whose access token is stale, and give the settings that use it."""
        tokens = {"access_token": token_hex(16), "refresh_token": self.refresh_token}
        client = {"token_url": f"{self.url}/token", "client_id": "selfcheck"}
        path.write_text(json.dumps(tokens | client | overrides))
        return {"OPENAI_BASE_URL": f"{self.api.url}/v1", "OPENAI_OAUTH_FILE": str(path)}

    def _answer(self, request: Received) -> Reply:
        form = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
        if (form.get("grant_type"), form.get("client_id")) != ("refresh_token", "selfcheck"):
            return Reply(400, {"error": "invalid_request"})
        if (offered := form.get("refresh_token")) != self.refresh_token:
            return Reply(
                400, {"error": "invalid_grant", "error_description": f"{offered} is spent"}
            )
        self.refresh_token = token_hex(16)
        grant = {"access_token": self.api.key, "refresh_token": self.refresh_token}
        return Reply(200, {**grant, "token_type": "Bearer", "expires_in": 3600})

"""Keeps every test away from real providers, and makes one call to a loopback server."""

import os
from contextlib import aclosing

import pytest

from runtime.failures import ProviderError
from runtime.messages import Request, UserMessage
from runtime.providers import open_model
from runtime.providers.transport import Route
from runtime.selfcheck.servers import ProviderServer
from runtime.selfcheck.servers.faults import closed_port

MODELS = ("openai/test", "anthropic/test", "compat/test")
HELLO = Request("Be brief.", (UserMessage("Hello."),))


@pytest.fixture(scope="session", autouse=True)
def no_real_providers():
    """A child process gets no key and a dead address; in this one, only loopback can be opened."""
    route_to = Route.to

    def loopback_only(address, setting, environ):
        route = route_to(address, setting, environ)
        if route.url.host not in ("127.0.0.1", "::1", "localhost", "model.invalid"):
            raise RuntimeError(f"Tests may not reach {route.url.host}. Set {setting}.")
        return route

    with pytest.MonkeyPatch.context() as patch, closed_port() as nowhere:
        for name in list(os.environ):
            if name.startswith(("OPENAI_", "ANTHROPIC_", "COMPAT_")):
                patch.delenv(name)
        patch.setenv("OPENAI_BASE_URL", nowhere)
        patch.setenv("ANTHROPIC_BASE_URL", nowhere)
        patch.setattr(Route, "to", loopback_only)
        yield


async def complete(reference, environ, request=HELLO, max_retries=0, **options):
    model = open_model(reference, environ=environ, max_retries=max_retries, **options)
    async with aclosing(model):
        return await model.complete(request)


async def error_of(reference, environ, request=HELLO, **options):
    with pytest.raises(ProviderError) as raised:
        await complete(reference, environ, request, **options)
    return raised.value


async def reply_to(reference, step, request=HELLO):
    with ProviderServer(step) as server:
        return await complete(reference, server.environ, request)


async def error_from(reference, step):
    with ProviderServer(step) as server:
        return await error_of(reference, server.environ)

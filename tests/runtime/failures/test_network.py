import socket

import pytest

from runtime.selfcheck.servers import Fault, ProviderServer, Reply, Say
from runtime.selfcheck.servers.faults import closed_port, failing_resolver, refusing_proxy
from tests.support.models import MODELS, complete, error_from, error_of
from tests.support.tls import serve_over_tls


def pointing_at(url, **more):
    keys = {"OPENAI_API_KEY": "key", "ANTHROPIC_API_KEY": "key"}
    return keys | {f"{name}_BASE_URL": url for name in ("OPENAI", "ANTHROPIC", "COMPAT")} | more


def verdict(error):
    return error.failure.kind, error.failure.retryable


@pytest.mark.parametrize("model", MODELS)
async def test_a_closed_port_and_a_dropped_connection_are_connection(model):
    with closed_port() as url:
        refused = await error_of(model, pointing_at(url))
    assert verdict(refused) == verdict(await error_from(model, Fault.HANG_UP))
    assert verdict(refused) == ("connection", True)
    assert url.removeprefix("http://") in refused.failure.message


@pytest.mark.parametrize("model", MODELS)
async def test_a_hung_socket_is_timeout(model):
    with ProviderServer(Fault.HANG) as server:
        assert verdict(await error_of(model, server.environ, timeout=0.1)) == ("timeout", True)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("code", "again"), [(socket.EAI_NONAME, False), (socket.EAI_AGAIN, True)])
async def test_only_a_resolver_that_may_recover_is_retryable(model, code, again):
    with failing_resolver(code):
        error = await error_of(model, pointing_at("http://model.invalid"))
    assert verdict(error) == ("dns", again)


@pytest.mark.parametrize("model", MODELS)
async def test_an_untrusted_certificate_is_tls_until_it_is_trusted(model, tmp_path, monkeypatch):
    server = ProviderServer(Say("Hello."))
    authority = serve_over_tls(server, tmp_path)
    with server:
        error = await error_of(model, server.environ)
        monkeypatch.setenv("SSL_CERT_FILE", authority)
        reply = await complete(model, server.environ)
    assert verdict(error) == ("tls", False)
    assert "certificate" in error.failure.message
    assert reply.message.text == "Hello."


@pytest.mark.parametrize(
    ("scheme", "status", "again"),
    [("https", 407, False), ("https", 403, False), ("https", 503, True), ("http", 407, False)],
)
async def test_a_proxy_that_refuses_is_proxy(scheme, status, again):
    with refusing_proxy(status) as proxy, closed_port() as url:
        environ = pointing_at(url.replace("http", scheme), **{f"{scheme}_proxy": proxy.url})
        assert verdict(await error_of("compat/test", environ)) == ("proxy", again)


async def test_a_proxy_that_is_down_is_blamed_unless_the_host_is_exempt():
    with ProviderServer(Say("Hello.")) as server, closed_port() as proxy:
        environ = server.environ | {"HTTP_PROXY": proxy}
        error = await error_of("compat/test", environ)
        reply = await complete("compat/test", environ | {"NO_PROXY": "example.test, 127.0.0.1"})
    assert verdict(error) == ("proxy", False)
    assert reply.message.text == "Hello."


async def test_a_redirect_is_reported_not_followed():
    with ProviderServer(Say("Hello.")) as elsewhere:
        error = await error_from("compat/test", Reply(307, "", {"location": elsewhere.url}))
    assert not elsewhere.received
    assert elsewhere.url in error.failure.message
    assert "base URL" in error.failure.next_step

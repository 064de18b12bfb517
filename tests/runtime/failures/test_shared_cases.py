import pytest

from runtime.selfcheck.servers import LoopbackServer, ProviderServer, Reply, Say
from runtime.selfcheck.servers.faults import TokenServer, refusing_proxy
from tests.support.models import error_from, error_of
from tests.support.shared import shared_cases

MODELS = {"openai": "openai/x", "anthropic": "anthropic/x", "openai-compatible": "compat/x"}


@pytest.mark.parametrize(
    "case", shared_cases("cases/provider-errors.jsonl"), ids=lambda case: case["id"]
)
async def test_an_error_served_through_the_sdk_gets_its_kind(case, tmp_path):
    model = MODELS[case["provider"]]
    reply = Reply(case["status"], case["body"], case["headers"])
    if case["via"] == "token_endpoint":
        with (
            ProviderServer(Say("Hello.")) as api,
            TokenServer(api) as tokens,
            LoopbackServer(lambda _: reply) as endpoint,
        ):
            environ = tokens.sign_in(tmp_path / "oauth.json", token_url=endpoint.url)
            error = await error_of("openai/x", environ)
    elif case["via"] == "exception":
        with ProviderServer(Say("Hello.")) as api, refusing_proxy(case["status"]) as proxy:
            route = {"OPENAI_BASE_URL": api.url.replace("http", "https"), "HTTPS_PROXY": proxy.url}
            error = await error_of(model, api.environ | route)
    else:
        streamed = case["via"] == "sse"
        error = await error_from(model, Reply.stream([case["body"]]) if streamed else reply)

    assert (error.failure.kind, error.failure.retryable) == (case["kind"], case["retryable"])

from contextlib import aclosing
from dataclasses import replace

import pytest

from runtime.failures import FailureKind
from runtime.providers import open_model
from runtime.selfcheck.servers import ProviderServer, Reply, Say
from tests.support.models import HELLO, complete, error_of

TOO_HIGH = "max_tokens: 16000 > 4096, which is the maximum allowed number of output tokens for m"


def refusal(message):
    return Reply(400, {"error": {"type": "invalid_request_error", "message": message}})


def reservations(server):
    return [request.json.get("max_tokens") for request in server.received]


@pytest.mark.parametrize(
    "message",
    [
        TOO_HIGH,
        "max_tokens is too large: 16000. This model supports at most 4096 completion tokens, "
        "whereas you provided 16000.",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
        "Range of max_tokens should be [1,4096]",
        "Invalid 'max_tokens': integer above maximum value. Expected a value <= 4,096, but got "
        "16,000 instead.",
        "max_tokens (16000) exceeds model's maximum output tokens (4096)",
    ],
)
async def test_a_reservation_past_the_models_cap_is_lowered_for_good(message):
    with ProviderServer(refusal(message), Say("Hello.")) as server:
        model = open_model("anthropic/test", environ=server.environ, max_retries=0)
        async with aclosing(model):
            for request in (HELLO, HELLO, replace(HELLO, max_output_tokens=100)):
                assert (await model.complete(request)).message.text == "Hello."
    assert reservations(server) == [16_000, 4096, 4096, 100]


async def test_a_callers_own_reservation_is_lowered_on_any_protocol():
    with ProviderServer(refusal(TOO_HIGH), Say("Hello.")) as server:
        await complete("compat/test", server.environ, replace(HELLO, max_output_tokens=8000))
    assert reservations(server) == [8000, 4096]


@pytest.mark.parametrize(
    ("model", "message", "sent"),
    [
        ("anthropic/test", TOO_HIGH, [16_000, 4096]),
        ("anthropic/test", "max_tokens: 90000 > 64000, the maximum allowed", [16_000]),
        ("compat/test", TOO_HIGH, [None]),
    ],
)
async def test_a_refusal_that_lowering_cannot_mend_is_reported(model, message, sent):
    with ProviderServer(refusal(message)) as server:
        error = await error_of(model, server.environ, max_retries=3)
    assert (error.failure.kind, reservations(server)) == (FailureKind.BAD_REQUEST, sent)

import pytest

from runtime.failures import Failure, FailureKind, ProviderError
from runtime.providers.retry import MAX_BACKOFF, delay_before_retry
from runtime.selfcheck.servers import Fault, ProviderServer, Reply, Say
from tests.support.models import MODELS, complete, error_of

BUSY = Reply(529, "Overloaded", {"retry-after": "0"})


def failing(kind=FailureKind.RATE_LIMIT, **options):
    return ProviderError(Failure.of(kind, ""), **options)


@pytest.mark.parametrize("model", MODELS)
async def test_a_passing_fault_is_retried(model):
    with ProviderServer(BUSY, Say("Hello.")) as server:
        assert (await complete(model, server.environ, max_retries=1)).message.text == "Hello."


@pytest.mark.parametrize("model", MODELS)
async def test_the_sdk_adds_no_retries_of_its_own(model):
    with ProviderServer(BUSY) as server:
        await error_of(model, server.environ, max_retries=0)
    assert len(server.received) == 1


async def test_a_wait_past_the_cap_is_reported_not_slept():
    with ProviderServer(Reply(429, "Later.", {"retry-after": "86400"})) as server:
        error = await error_of(MODELS[1], server.environ, max_retries=3)
    assert (len(server.received), error.failure.retryable) == (1, True)
    assert "86,400 seconds" in error.failure.next_step


def test_backoff_grows_with_jitter_up_to_a_bound():
    assert 0.375 <= delay_before_retry(failing(), 0) <= 0.5
    assert 1.5 <= delay_before_retry(failing(), 2) <= 2
    late = {delay_before_retry(failing(), 5000) for _ in range(5)}
    assert len(late) > 1
    assert max(late) <= MAX_BACKOFF


def test_a_retry_is_never_sooner_than_asked():
    assert 20 <= delay_before_retry(failing(retry_after=20), 0) < 21


@pytest.mark.parametrize("kind", [k for k in FailureKind if k.startswith(("auth", "quota"))])
def test_auth_and_quota_are_not_retried_even_when_invited(kind):
    assert delay_before_retry(failing(kind, retry_after=0), 0) is None


async def test_a_call_that_timed_out_leaves_the_model_usable():
    with ProviderServer(Fault.HANG, Say("Hello.")) as server:
        reply = await complete(MODELS[2], server.environ, max_retries=3, timeout=0.5)
    assert reply.message.text == "Hello."

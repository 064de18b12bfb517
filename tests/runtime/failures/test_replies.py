import json
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.failures import FailureKind, Overflow
from runtime.failures.kinds import MAX_MESSAGE_LENGTH, NEXT_STEPS
from runtime.failures.replies import classify_refresh, classify_reply

# Model-written in the style of each server's errors, and model-labelled.
LINES = Path(__file__).with_name("error_shapes.jsonl").read_text().splitlines()
SHAPES = [json.loads(line) for line in LINES]


def said(message, status=400, headers=None):
    return classify_reply(status, headers or {}, json.dumps({"error": {"message": message}}))


@pytest.mark.parametrize("shape", SHAPES, ids=lambda s: f"{s['like']}-{s['kind']}")
def test_each_servers_way_of_failing_gets_its_kind(shape):
    body = shape["body"] if isinstance(shape["body"], str) else json.dumps(shape["body"])
    failure = classify_reply(shape["status"], {}, body).failure
    assert (failure.kind, failure.retryable) == (shape["kind"], shape["retryable"]), body


@pytest.mark.parametrize(
    ("message", "figures"),
    [
        ("prompt is too long: 210,000 tokens > 200,000 maximum", Overflow(200_000, 210_000)),
        (
            "input length and `max_tokens` exceed context limit: 7000 + 4000 > 8000",
            Overflow(8000, 7000, 1000),
        ),
        (
            "This model's maximum context length is 4096 tokens. However, you requested 5000 "
            "tokens (2900 in the messages, 100 in the functions, and 2000 in the completion).",
            Overflow(4096, 3000, 1096),
        ),
        (
            "This endpoint's maximum context length is 8000 tokens. However, you requested about "
            "9000 tokens (4000 of text input, 1000 of tool input, 4000 in the output).",
            Overflow(8000, 5000, 3000),
        ),
        (
            "'max_tokens' is too large: 2000. This model's maximum context length is 4096 tokens "
            "and your request has 2104 input tokens (2000 > 4096 - 2104).",
            Overflow(4096, 2104, 1992),
        ),
        (
            "input length and `max_tokens` exceed context limit: 7990 + 4000 > 8000",
            Overflow(8000, 7990),
        ),
    ],
)
def test_an_overflow_says_whether_a_smaller_reservation_would_do(message, figures):
    assert said(message).overflow == figures


@pytest.mark.parametrize(
    ("headers", "message", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, "", 0.25),
        ({"retry-after": "3"}, "", 3),
        ({"retry-after": "-3"}, "", 0),
        ({"retry-after": "soon"}, "", None),
        ({"retry-after": "inf"}, "", None),
        ({}, "Please try again in 1m2.5s.", 62.5),
        ({}, "Please try again in 6ms.", 0.006),
        ({}, "Please retry after 6 seconds.", 6),
    ],
)
def test_the_wait_is_read_from_headers_or_words(headers, message, seconds):
    assert said(message, 429, headers).retry_after == seconds


def test_the_wait_may_be_a_date():
    headers = {"retry-after": formatdate(time.time() + 100, usegmt=True)}
    assert 90 < said("", 429, headers).retry_after <= 100


def test_a_server_can_forbid_a_retry():
    assert not said("Oops.", 500, {"x-should-retry": "false"}).failure.retryable


def test_a_page_is_reported_by_its_words_not_its_markup():
    page = "<html><style>p{color:red}</style><title>Blocked &amp; logged</title></html>"
    assert classify_reply(403, {}, page).failure.message == "HTTP 403, a web page: Blocked & logged"


@pytest.mark.parametrize(("status", "body"), [(503, "down"), (403, "<html>No.</html>")])
def test_a_token_endpoint_that_never_judged_the_token_does_not_advise_signing_in(status, body):
    failure = classify_refresh(status, {}, body).failure
    assert failure.kind is FailureKind.AUTH_REFRESH
    assert "Sign in again" not in failure.next_step


def test_every_kind_has_a_next_step():
    assert set(NEXT_STEPS) == set(FailureKind)


KEYS = st.sampled_from(["error", "message", "code", "type", "param", "loc", "raw", "n_ctx"])
BODIES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner) | inner.map(json.dumps),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(200, 599), BODIES)
def test_any_body_becomes_a_short_printable_failure(status, body):
    message = classify_reply(status, {}, json.dumps(body)).failure.message
    assert message.isprintable()
    assert len(message) <= MAX_MESSAGE_LENGTH

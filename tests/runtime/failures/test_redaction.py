import json

import pytest

from runtime.failures import redact, redact_keys
from runtime.failures.replies import classify_reply
from runtime.selfcheck.servers import ProviderServer, Reply, Say
from tests.support.models import MODELS, complete, error_of


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Incorrect API key provided: abc123**wxyz.", "Incorrect API key provided: [redacted]."),
        ("key sk-proj-Ab1************wxyz. Find it", "key [redacted]. Find it"),
        ("sent Bearer abcdef0123456789abcd", "sent Bearer [redacted]"),
        ("http://user:hunter2@proxy:3128", "http://[redacted]@proxy:3128"),
        ("POST /v1?key=abcdefgh123&alt=sse", "POST /v1?key=[redacted]&alt=sse"),
        ('{"refresh_token": "rt_abcdefgh"}', '{"refresh_token": "[redacted]"}'),
        ("eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln is old", "[redacted] is old"),
    ],
)
def test_what_has_the_shape_of_a_secret_is_masked(text, shown):
    assert redact(text) == shown
    assert redact_keys(text) == text


@pytest.mark.parametrize(
    "text", ["OAuth token has expired.", "a task-oriented-dialogue", "Bearer authentication failed"]
)
def test_ordinary_words_are_kept(text):
    assert redact(text) == text


def test_a_configured_key_is_masked_whole_quoted_or_cut_short(monkeypatch):
    monkeypatch.setenv("COMPAT_API_KEY", "plainwordsandmore/words+too")
    text = "plainwordsandmore/words+too plainwordsandmore%2Fwords%2Btoo plainwordsandmor..."
    assert redact_keys(text) == "[redacted] [redacted] [redacted]..."


def test_a_key_at_the_place_where_a_message_is_cut_leaves_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "zzzzzzzzzzzz")
    for padding in range(975, 1000):
        body = json.dumps({"error": {"message": "x" * padding + " zzzzzzzzzzzz"}})
        assert "z" not in classify_reply(400, {}, body).failure.message


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    "echo",
    [
        lambda key: Reply(500, {"error": {"message": key, "code": key}}),
        lambda key: Reply(403, f"<html><title>{key}</title></html>"),
        lambda key: Reply(302, "", {"location": f"/login?next={key}"}),
        lambda key: Reply(200, {"you_sent": key}),
        lambda key: Reply(200, '{"you_sent": "' + key),
        lambda key: Reply.stream([{"type": "error", "message": key}]),
    ],
)
async def test_a_key_that_a_server_echoes_is_not_repeated(model, echo):
    with ProviderServer() as server:
        server.script.append(echo(server.key))
        error = await error_of(model, server.environ)
    assert "[redacted]" in error.failure.message
    assert server.key not in f"{error} {error!r} {error.__cause__}"


@pytest.mark.parametrize("model", MODELS)
async def test_a_key_in_a_successful_reply_is_masked(model):
    with ProviderServer() as server:
        server.script.append(Say(f"You sent {server.key}."))
        assert (await complete(model, server.environ)).message.text == "You sent [redacted]."

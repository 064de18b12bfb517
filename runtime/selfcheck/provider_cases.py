"""Truthfulness: a real fault, met by the real provider code, ends a turn under its own name."""

import json
from collections.abc import Mapping
from contextlib import aclosing
from functools import partial
from pathlib import Path

from runtime.agent import Agent
from runtime.failures import Failure, FailureKind
from runtime.providers import open_model
from runtime.selfcheck.checks import Check, CheckFailed, Checks, expect, expect_in
from runtime.selfcheck.servers import Fault, ProviderServer, Reply, Say
from runtime.selfcheck.servers.faults import (
    TokenServer,
    closed_port,
    failing_resolver,
    refusing_proxy,
)
from runtime.turns import State, TurnResult

CHECKS = Checks()

OPENAI, ANTHROPIC, COMPAT = "openai/selfcheck", "anthropic/selfcheck", "compat/selfcheck"
NO_WAIT = {"retry-after-ms": "0"}
BLOCK_PAGE = "<!DOCTYPE html><html><title>Access denied</title></html>"


def _error(status: int, message: str, **fields: object) -> Reply:
    return Reply(status, {"error": {"message": message, **fields}}, NO_WAIT)


async def _turn(
    folder: Path, model: str, environ: Mapping[str, str], retries: int = 0, timeout: float = 10.0
) -> TurnResult:
    opened = open_model(model, max_retries=retries, timeout=timeout, environ=environ)
    async with aclosing(opened):
        return await Agent(opened, folder, tools=()).turn("Hello.")


def _expect_failure(turn: TurnResult, kind: FailureKind, *, retryable: bool) -> Failure:
    if turn.failure is None:
        raise CheckFailed(f"expected the failure {kind}, but the turn ended {turn.state}")
    expect("kind", turn.failure.kind, kind)
    expect("retryable", turn.failure.retryable, retryable)
    expect("state", turn.state, State.BLOCKED)
    return turn.failure


def _expect_no_secret(turn: TurnResult, *secrets: str) -> None:
    stored = turn.model_dump_json()
    expect("secrets in the result", sum(secret in stored for secret in secrets), 0)


async def _is_named(
    model: str, reply: Reply | Fault, kind: FailureKind, retryable: bool, folder: Path
) -> None:
    with ProviderServer(reply) as server:
        # A retry is on offer to each failure that should decline it.
        turn = await _turn(folder, model, server.environ, retries=0 if retryable else 1)
    _expect_failure(turn, kind, retryable=retryable)
    expect("requests", len(server.received), 1)


_OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
_WRAPPED = "Upstream said: " + json.dumps({"error": {"code": "insufficient_quota"}})
_REPLIES: dict[str, tuple[str, Reply | Fault, FailureKind, bool]] = {
    "a 401 for a missing scope": (
        OPENAI,
        _error(401, "Missing scopes: model.request"),
        FailureKind.AUTH_SCOPE,
        False,
    ),
    "a 403 from the API": (OPENAI, _error(403, "Not for you."), FailureKind.PERMISSION, False),
    "a 429 for a limit a minute": (
        ANTHROPIC,
        _error(429, "Over 9,000 input tokens per minute. Reduce the prompt length."),
        FailureKind.RATE_LIMIT,
        True,
    ),
    "a 429 for spent credit": (
        OPENAI,
        _error(429, "No more.", code="insufficient_quota"),
        FailureKind.QUOTA,
        False,
    ),
    "a 400 for spent credit": (
        ANTHROPIC,
        _error(400, "Your credit balance is too low."),
        FailureKind.QUOTA,
        False,
    ),
    "an error wrapped by a gateway": (COMPAT, _error(500, _WRAPPED), FailureKind.QUOTA, False),
    "an error in a 200 stream": (
        ANTHROPIC,
        Reply.stream([{"type": "ping"}, _OVERLOADED]),
        FailureKind.OVERLOADED,
        True,
    ),
    "an error in a 200 body": (
        COMPAT,
        _error(200, "Upstream broke.", code=502),
        FailureKind.SERVER_ERROR,
        True,
    ),
    "an unknown model": (
        COMPAT,
        _error(404, "model 'selfcheck' not found"),
        FailureKind.MODEL_NOT_FOUND,
        False,
    ),
    "a filtered prompt": (
        OPENAI,
        _error(400, "No.", code="content_filter"),
        FailureKind.CONTENT_FILTER,
        False,
    ),
    "a refused schema": (
        OPENAI,
        _error(400, "Invalid schema for function 'read'."),
        FailureKind.SCHEMA,
        False,
    ),
    "a refused history": (
        OPENAI,
        _error(404, "Item with id 'rs_1' not found."),
        FailureKind.REPLAY_INVALID,
        False,
    ),
    "a refused parameter": (OPENAI, _error(400, "Bad top_p."), FailureKind.BAD_REQUEST, False),
    "a dropped connection": (COMPAT, Fault.HANG_UP, FailureKind.CONNECTION, True),
    "an answer that explains nothing": (COMPAT, Reply(418, "?"), FailureKind.UNKNOWN, False),
}
CHECKS.extend(
    Check(f"{name} is {case[2]}", partial(_is_named, *case)) for name, case in _REPLIES.items()
)


@CHECKS.case
async def a_wrong_key_is_named_and_not_echoed(folder: Path) -> None:
    with ProviderServer(Say("Hello.")) as server:
        key = "not-the-key-that-it-knows"
        turn = await _turn(folder, ANTHROPIC, server.environ | {"ANTHROPIC_API_KEY": key})
    failure = _expect_failure(turn, FailureKind.AUTH_INVALID, retryable=False)
    expect_in("the provider's words", failure.message, "is not known")
    _expect_no_secret(turn, key)


@CHECKS.case
async def an_html_403_does_not_advise_signing_in(folder: Path) -> None:
    with ProviderServer(Reply(403, BLOCK_PAGE)) as server:
        turn = await _turn(folder, OPENAI, server.environ)
    failure = _expect_failure(turn, FailureKind.AUTH_HTML_403, retryable=False)
    expect_in("next step", failure.next_step, "before it reached the API")
    expect("advice to sign in", "sign in" in failure.next_step.lower(), False)


@CHECKS.case
async def a_refusing_proxy_is_named_without_its_password(folder: Path) -> None:
    with refusing_proxy() as proxy, closed_port() as api:
        environ = {
            "COMPAT_BASE_URL": api.replace("http:", "https:"),
            "HTTPS_PROXY": proxy.url.replace("//", "//user:proxy-password@"),
        }
        turn = await _turn(folder, COMPAT, environ)
    _expect_failure(turn, FailureKind.PROXY, retryable=False)
    expect("requests to the proxy", len(proxy.received), 1)
    _expect_no_secret(turn, "proxy-password")


@CHECKS.case
async def an_unknown_host_is_dns(folder: Path) -> None:
    with failing_resolver():
        turn = await _turn(folder, COMPAT, {"COMPAT_BASE_URL": "http://model.invalid/v1"})
    _expect_failure(turn, FailureKind.DNS, retryable=False)


@CHECKS.case
async def a_failed_handshake_is_tls(folder: Path) -> None:
    with ProviderServer(Say("Hello.")) as server:
        environ = {"COMPAT_BASE_URL": server.url.replace("http:", "https:")}
        turn = await _turn(folder, COMPAT, environ)
    _expect_failure(turn, FailureKind.TLS, retryable=False)


@CHECKS.case
async def a_closed_port_is_connection(folder: Path) -> None:
    with closed_port() as url:
        turn = await _turn(folder, COMPAT, {"COMPAT_BASE_URL": url})
    _expect_failure(turn, FailureKind.CONNECTION, retryable=True)


@CHECKS.case
async def a_hung_socket_is_timeout(folder: Path) -> None:
    with ProviderServer(Fault.HANG) as server:
        turn = await _turn(folder, OPENAI, server.environ, timeout=0.2)
    _expect_failure(turn, FailureKind.TIMEOUT, retryable=True)


@CHECKS.case
async def retries_are_bounded(folder: Path) -> None:
    with ProviderServer(_error(529, "Overloaded")) as server:
        turn = await _turn(folder, ANTHROPIC, server.environ, retries=2)
    _expect_failure(turn, FailureKind.OVERLOADED, retryable=True)
    expect("requests", len(server.received), 3)


@CHECKS.case
async def a_retry_waits_as_long_as_it_is_asked(folder: Path) -> None:
    with ProviderServer(Reply(429, "Slow down.", {"retry-after": "0.8"}), Say("Hello.")) as server:
        turn = await _turn(folder, COMPAT, server.environ, retries=1)
    expect("state", turn.state, State.COMPLETED)
    expect("waited", turn.seconds >= 0.8, True)


@CHECKS.case
async def a_stale_token_is_refreshed_and_saved(folder: Path) -> None:
    file = folder / "oauth.json"
    with ProviderServer(Say("Hello.")) as api, TokenServer(api) as tokens:
        turn = await _turn(folder, OPENAI, tokens.sign_in(file))
    expect("state", turn.state, State.COMPLETED)
    saved = json.loads(file.read_text())["refresh_token"]
    expect("the new refresh token is saved", saved == tokens.refresh_token, True)


@CHECKS.case
async def a_failed_refresh_is_named_without_the_token(folder: Path) -> None:
    with ProviderServer(Say("Hello.")) as api, TokenServer(api) as tokens:
        environ = tokens.sign_in(folder / "oauth.json", refresh_token="spent-refresh-token")
        turn = await _turn(folder, OPENAI, environ, retries=2)
    _expect_failure(turn, FailureKind.AUTH_REFRESH, retryable=False)
    expect("refreshes", len(tokens.received), 1)
    _expect_no_secret(turn, "spent-refresh-token")

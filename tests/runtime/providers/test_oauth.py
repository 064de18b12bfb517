import asyncio
import json
import stat
import sys
import threading
from contextlib import aclosing

import pytest

from runtime.failures import ProviderError
from runtime.formats.errors import InputError
from runtime.providers import open_model
from runtime.selfcheck.servers import ProviderServer, Reply, Say
from runtime.selfcheck.servers.faults import TokenServer, closed_port
from tests.support.models import HELLO, complete, error_of

MODEL = "openai/test"


@pytest.fixture
def tokens():
    with ProviderServer(Say("Hello.")) as api, TokenServer(api) as server:
        yield server


@pytest.fixture
def file(tmp_path):
    return tmp_path / "oauth.json"


async def test_new_tokens_are_saved_privately_before_they_are_used(tokens, file):
    environ = tokens.sign_in(file, account="kept")
    answer, on_disk = tokens.api.answer, []
    tokens.api.answer = lambda request: on_disk.append(file.read_text()) or answer(request)
    await complete(MODEL, environ)
    saved = json.loads(on_disk[-1])
    assert (saved["access_token"], saved["refresh_token"]) == (tokens.api.key, tokens.refresh_token)
    assert saved["account"] == "kept"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize("expiry", [1, 1_700_000_000_000, "2020-01-01T00:00:00Z"])
async def test_a_token_known_to_have_expired_is_never_sent(tokens, file, expiry):
    await complete(MODEL, tokens.sign_in(file, expires_at=expiry))
    assert len(tokens.api.received) == 1


async def test_many_trials_spend_the_refresh_token_once(tokens, file):
    async with aclosing(open_model(MODEL, environ=tokens.sign_in(file))) as model:
        await asyncio.gather(*(model.complete(HELLO) for _ in range(10)))
    assert len(tokens.received) == 1


async def test_several_processes_spend_the_refresh_token_once(tokens, file):
    tokens.sign_in(file)
    code = """if True:
        import asyncio, pathlib, sys
        from runtime.providers.oauth import OAuthFile
        oauth = OAuthFile(pathlib.Path(sys.argv[1]), 20, {})
        stale = asyncio.run(oauth.secret())
        print(flush=True), input()
        asyncio.run(oauth.renew(stale))
        print(asyncio.run(oauth.secret()))
    """
    answer = tokens.answer
    tokens.answer = lambda request: tokens.closing.wait(0.3) or answer(request)
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    start = asyncio.create_subprocess_exec
    children = [await start(sys.executable, "-c", code, file, **pipes) for _ in range(3)]
    for child in children:
        await child.stdout.readline()
    outputs = await asyncio.gather(*(child.communicate(b"\n") for child in children))
    assert {output.decode().strip() for output, _ in outputs} == {tokens.api.key}
    assert len(tokens.received) == 1


async def test_a_cancelled_call_still_saves_the_tokens_that_it_paid_for(tokens, file):
    environ = tokens.sign_in(file)
    answer, asked, cancelled = tokens.answer, threading.Event(), threading.Event()
    tokens.answer = lambda request: (asked.set(), cancelled.wait(), answer(request))[-1]
    call = asyncio.create_task(complete(MODEL, environ))
    await asyncio.to_thread(asked.wait)
    call.cancel()
    await asyncio.wait([call])
    cancelled.set()
    assert (await complete(MODEL, environ)).message.text == "Hello."
    assert len(tokens.received) == 1


async def test_a_refused_refresh_token_is_not_offered_again_and_the_file_is_untouched(tokens, file):
    environ = tokens.sign_in(file, refresh_token="spent-token")
    before = file.read_bytes()
    async with aclosing(open_model(MODEL, environ=environ)) as model:
        for _ in range(2):
            with pytest.raises(ProviderError, match="auth_refresh"):
                await model.complete(HELLO)
    assert (len(tokens.received), file.read_bytes()) == (1, before)
    assert {path.name for path in file.parent.iterdir()} <= {"oauth.json", "oauth.json.lock"}


async def test_a_fresh_token_that_is_refused_too_is_not_refreshed_again(tokens, file):
    tokens.api.script[0] = Reply(401, {"error": {"code": "token_revoked"}})
    error = await error_of(MODEL, tokens.sign_in(file), max_retries=2)
    assert (error.failure.kind, len(tokens.received)) == ("auth_invalid", 1)


async def test_a_missing_scope_spends_no_refresh_token(tokens, file):
    tokens.api.script[0] = Reply(401, {"error": {"code": "missing_scope"}})
    error = await error_of(MODEL, tokens.sign_in(file, access_token=tokens.api.key))
    assert (error.failure.kind, tokens.received) == ("auth_scope", [])


async def test_a_grant_without_a_token_is_a_failed_refresh(tokens, file):
    tokens.answer = lambda _: Reply(200, {"id_token": "a-private-value"})
    error = await error_of(MODEL, tokens.sign_in(file))
    assert error.failure.kind == "auth_refresh"
    assert "a-private-value" not in error.failure.message


async def test_an_unreachable_token_endpoint_is_a_network_failure(tokens, file):
    with closed_port() as url:
        error = await error_of(MODEL, tokens.sign_in(file, token_url=url))
    assert error.failure.kind == "connection"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"access_token": "a-private-value"}', "refresh_token: Field required"),
        ('{"access_token": "a-private-value"', "not valid JSON"),
        ('["a-private-value"]', "top level"),
    ],
)
def test_a_broken_file_is_explained_without_its_contents(tokens, file, text, cause):
    environ = tokens.sign_in(file)
    file.write_text(text)
    with pytest.raises(InputError, match=cause) as raised:
        open_model(MODEL, environ=environ)
    assert "a-private-value" not in str(raised.value)


async def test_a_fresh_token_that_is_refused_is_not_blamed_on_a_key(tmp_path):
    with ProviderServer(Reply(401, "No.")) as api, TokenServer(api) as tokens:
        error = await error_of("openai/test", tokens.sign_in(tmp_path / "oauth.json"))
    assert error.failure.kind == "auth_invalid"
    assert "OPENAI_OAUTH_FILE" in error.failure.next_step


async def test_a_token_endpoint_out_of_reach_is_named_as_the_place_to_look(tmp_path):
    with ProviderServer(Say("Hello.")) as api, TokenServer(api) as tokens:
        not_tls = tokens.url.replace("http", "https")
        environ = tokens.sign_in(tmp_path / "oauth.json", token_url=not_tls)
        failure = (await error_of("openai/test", environ)).failure
    assert failure.kind == "tls"
    assert failure.message.startswith("The OAuth token could not be refreshed.")
    assert "token URL" in failure.next_step

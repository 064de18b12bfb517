import asyncio
import json
import stat

import pytest

from runtime import Agent, InputError, Outcome, Reason, Session, Tool, ToolSpec
from runtime.messages import AssistantMessage, Image, ToolResult
from runtime.selfcheck.crash import PAY, PAYMENTS
from runtime.selfcheck.playback import Playback, call, calls, tool_call
from runtime.tools.base import parameters


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


async def take_turn(path, *steps, prompt="Go on", images=(), **options):
    with Session.open(path) as session:
        agent = Agent(Playback(*steps), path.parent, session=session, **options)
        return await agent.turn(prompt, images=images), session


def is_paired(messages):
    made = [c.id for m in messages if isinstance(m, AssistantMessage) for c in m.tool_calls]
    return made == [m.call_id for m in messages if isinstance(m, ToolResult)]


async def test_a_file_restores_the_history_and_ledger_through_compaction(path):
    steps = (call("write", path="a", content="é\u2028"), "A summary.", call("list"), "Written.")
    image = Image("image/png", "AAAA")
    _, before = await take_turn(path, *steps, images=[image], compact_after_mutation=True)
    with Session.open(path) as after:
        assert (after.messages, after.ledger) == (before.messages, before.ledger)
        assert after.exchanges == before.exchanges
        assert after.messages[0].images == (image,)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


async def test_a_key_reaches_the_tool_but_not_the_file(path, monkeypatch):
    key = "key-for-this-test-0123456789"
    monkeypatch.setenv("COMPAT_API_KEY", key)
    steps = (call("write", path=".env", content=key), "Written.")
    _, before = await take_turn(path, *steps, prompt=f"Save {key} in .env")
    assert (path.parent / ".env").read_text() == key
    assert key not in path.read_text()
    with Session.open(path) as after:
        assert after.ledger[0].same_call(before.ledger[0])


async def test_a_file_cut_anywhere_resumes_and_never_repeats_a_started_write(path):
    await take_turn(path, calls(tool_call("pay"), tool_call("nothing")), "Paid.", tools=[PAY])
    whole = path.read_bytes()
    started = whole.index(b"\n", whole.index(b'"call_started"'))
    ends = [index for index, byte in enumerate(whole) if byte == ord("\n")]
    for length in sorted({end + shift for end in ends[:-1] for shift in (-9, -1, 0, 1, 2)}):
        path.write_bytes(whole[:length])
        (path.parent / PAYMENTS).write_text("")
        result, session = await take_turn(path, call("pay"), "Paid.", tools=[PAY])
        paid_again = bool((path.parent / PAYMENTS).read_text())
        assert paid_again == (length < started), length
        assert result.replay_invalid
        assert is_paired(session.messages)
        with Session.open(path) as reopened:
            assert reopened.messages == session.messages


async def test_a_cancelled_call_has_an_unknown_effect_until_the_user_asks_afresh(tmp_path):
    runs, running = [], asyncio.Event()

    async def deploy(arguments, context):
        runs.append(1)
        running.set()
        await asyncio.sleep(60 if len(runs) == 1 else 0)
        return "Deployed."

    tool = Tool(ToolSpec("deploy", "Deploy.", parameters({})), deploy)
    both = calls(tool_call("deploy"), tool_call("pay"))
    model = Playback(both, call("deploy"), "It may be live.", call("deploy"), "Deployed.")
    agent = Agent(model, tmp_path, tools=[tool, PAY])
    turn = asyncio.create_task(agent.turn("Deploy and pay"))
    await running.wait()
    turn.cancel()
    await asyncio.wait([turn])
    assert [c.outcome for c in agent.last_turn.tool_calls] == [Outcome.UNKNOWN, Outcome.NOT_RUN]

    resumed = await agent.turn("Go on")
    assert (resumed.continues.reason, len(runs)) == (Reason.CANCELLED, 1)
    await agent.turn("It is not live. Deploy again.")
    assert len(runs) == 2


async def test_the_first_record_is_on_disk_before_a_mutating_tool_runs(path, monkeypatch):
    synced = []
    monkeypatch.setattr("runtime.journal.Journal.sync", lambda _: synced.append(path.read_text()))

    async def look(arguments, context):
        return json.loads(synced[-1].splitlines()[-1])["record"]

    tool = Tool(ToolSpec("look", "Look.", parameters({})), look)
    result, _ = await take_turn(path, call("look"), "Seen.", tools=[tool])
    assert result.tool_calls[0].output == "call_started"
    assert json.loads(synced[-1].splitlines()[-1])["record"] == "call_ended"


async def test_the_file_tools_keep_away_from_the_session_file(path):
    steps = (call("write", path=path.name, content=""), call("list"), "That is all.")
    result, _ = await take_turn(path, *steps)
    assert result.tool_calls[0].outcome is Outcome.DENIED
    assert result.tool_calls[1].output == "(empty)"


async def test_a_file_saved_by_a_windows_editor_still_opens(path):
    _, before = await take_turn(path, "Hello.")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    result, after = await take_turn(path, "Again.")
    assert (result.continues, after.messages[:2]) == (None, before.messages)


def test_a_session_has_one_user_at_a_time(path):
    with Session.open(path), pytest.raises(InputError, match="another process"):
        Session.open(path)
    Session.open(path).close()


HEADER = '{"format": "openclaw-parity-session", "version": %d}\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("My notes\n", "not a session file"),
        ("[]", "not a session file"),
        (HEADER % 2, "version 2 session"),
        (HEADER % 1 + '{"record": "call_ended"}\n', "line 2 is damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_as_it_is(path, text, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        Session.open(path)
    assert path.read_text() == text

import asyncio
import subprocess
import sys

import pytest

import runtime
from runtime import Agent, FailureKind, InputError, Outcome, Permissions, Reason, TurnResult
from runtime.messages import StopReason, ToolCall
from runtime.selfcheck.playback import Hang, Playback, call, calls, fail, say
from runtime.tools.base import Tool, ToolSpec, parameters


async def test_a_result_with_every_kind_of_event_survives_json(tmp_path):
    bad = calls(ToolCall("a", "read", "{"), ToolCall("b", "read", '{"path": NaN}'))
    steps = ("I'll write it now.", bad, call("write", path="a", content="x"), "A summary.", "")
    model = Playback(*steps, "Written. For more, run /elevated full and ask again.")
    agent = Agent(model, tmp_path, contract="strict-agentic", compact_after_mutation=True)
    result = await agent.turn("Write x to a")
    kinds = {"text", "steer", "tool_call", "compaction", "retry", "correction"}
    assert {event.type for event in result.events} == kinds
    assert TurnResult.model_validate_json(result.model_dump_json()) == result


async def test_undecodable_names_and_prompts_can_be_stored(tmp_path):
    (tmp_path / "caf\udce9").touch()
    model = Playback(call("list"), call("read", path="\ud800"), "One file.")
    result = await Agent(model, tmp_path).turn("What is in caf\udce9?")
    assert result.tool_calls[0].output == "caf?"
    assert TurnResult.model_validate_json(result.model_dump_json()) == result


async def test_a_key_in_a_file_does_not_reach_the_transcript(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-long-test-key-123")
    (tmp_path / ".env").write_text("KEY=a-long-test-key-123\ntoken = read_token()")
    result = await Agent(Playback(call("read", path=".env"), "Read."), tmp_path).turn("Read .env")
    assert result.tool_calls[0].output == "KEY=[redacted]\ntoken = read_token()"


async def test_the_next_model_gets_the_whole_history(tmp_path):
    first, second = Playback(call("list"), "It is empty."), Playback("Yes.")
    agent = Agent(first, tmp_path)
    await agent.turn("What is here?")
    agent.switch_model(second)
    await agent.turn("Sure?")
    roles = [message.role for message in second.requests[0].messages]
    assert roles == ["user", "assistant", "tool", "assistant", "user"]


async def test_a_faulty_tool_fails_its_call_and_counts_as_a_side_effect(tmp_path):
    async def broken(arguments, context):
        raise KeyError("port")

    tools = [Tool(ToolSpec("broken", "Fails.", parameters({})), broken)]
    result = await Agent(Playback(call("broken"), "It failed."), tmp_path, tools=tools).turn("Try")
    (record,) = result.tool_calls
    assert (record.outcome, record.output) == (Outcome.FAILED, "KeyError: 'port'")
    assert result.replay_invalid


async def test_without_a_sandbox_exec_is_not_offered_and_everyone_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr("runtime.toolbox.sandbox_problem", lambda: "bwrap is missing")
    model = Playback(call("exec", command="touch made"), "No shell.")
    agent = Agent(model, tmp_path, permissions=Permissions(allow_elevated=True))
    result = await agent.turn("Run it")
    assert "exec" not in [tool.name for tool in model.requests[0].tools]
    assert "bwrap is missing" in model.requests[0].system
    assert "bwrap is missing" in result.tool_calls[0].output
    assert result.elevated.blocked_reason == "runtime"
    assert not (tmp_path / "made").exists()


async def test_a_task_after_a_refused_elevation_is_not_started(tmp_path):
    model = Playback()
    result = await Agent(model, tmp_path).turn("/elevated full install the package")
    assert (result.reason, result.failure.kind) == (Reason.PERMISSION_DENIED, "permission")
    assert model.requests == []


async def test_a_refusal_blocks_the_turn_as_a_content_filter(tmp_path):
    result = await Agent(Playback(say("No.", stop=StopReason.REFUSAL)), tmp_path).turn("Do it")
    assert (result.failure.kind, result.reply) == (FailureKind.CONTENT_FILTER, "No.")


async def test_a_reply_that_the_provider_paused_is_sent_back_to_go_on(tmp_path):
    model = Playback(say("So far", stop=StopReason.PAUSED), "The rest.")
    assert (await Agent(model, tmp_path).turn("Tell me")).reply == "The rest."
    assert model.requests[1].messages[-1].text == "So far"


async def test_a_failure_keeps_the_models_last_words(tmp_path):
    model = Playback("I'll write it now.", fail(FailureKind.QUOTA))
    result = await Agent(model, tmp_path, contract="strict-agentic").turn("Write x to a")
    assert (result.failure.kind, result.reply) == (FailureKind.QUOTA, "I'll write it now.")


async def test_an_agent_takes_one_turn_at_a_time(tmp_path):
    model = Playback(Hang())
    agent = Agent(model, tmp_path)
    first = asyncio.create_task(agent.turn("One"))
    await model.hanging.wait()
    with pytest.raises(RuntimeError, match="already in a turn"):
        await agent.turn("Two")
    first.cancel()
    await asyncio.wait([first])


@pytest.mark.parametrize("prompt", [" \n", "/elevated sideways"])
async def test_an_unusable_prompt_is_refused(tmp_path, prompt):
    with pytest.raises(InputError):
        await Agent(Playback(), tmp_path).turn(prompt)


def test_every_public_name_resolves():
    assert all(getattr(runtime, name) for name in runtime.__all__)
    assert not hasattr(runtime, "Agnet")


def test_importing_the_package_imports_nothing_of_it():
    code = "import sys, runtime; print([m for m in sys.modules if m.startswith('runtime.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


async def test_false_advice_is_corrected_even_when_it_was_not_the_last_word(tmp_path):
    advice = say("Run /elevated full and ask again.", stop=StopReason.PAUSED)
    result = await Agent(Playback(advice, "That is all."), tmp_path).turn("Any ideas?")
    assert result.false_elevated_advice
    assert "not available (host-policy)" in result.reply

"""`lifecycle`: history is made to fit without losing a call's result or a side effect."""

from pathlib import Path

from runtime import prompts
from runtime.agent import Agent
from runtime.budget import Budget
from runtime.compaction import render
from runtime.failures import FailureKind, Overflow
from runtime.ledger import Outcome
from runtime.messages import AssistantMessage, Request, ToolResult
from runtime.selfcheck.checks import Check, Checks, expect, expect_in
from runtime.selfcheck.playback import Hang, Playback, Step, call, calls, fail, tool_call
from runtime.turns import Reason, State

CHECKS = Checks()

TASK = "Write one to a.txt, then report."
WRITE = call("write", path="a.txt", content="one")
OVERFLOW = fail(FailureKind.CONTEXT_OVERFLOW)
FORGETFUL_SUMMARY = "The user wants something."


def _text(request: Request) -> str:
    return "\n".join(map(render, request.messages))


@CHECKS.case
async def an_overflow_after_a_write_compacts_and_carries_the_ledger(folder: Path) -> None:
    model = Playback(WRITE, OVERFLOW, FORGETFUL_SUMMARY, "Written.")
    result = await Agent(model, folder).turn(TASK)
    expect("the ending", (result.state, result.compactions), (State.COMPLETED, 1))
    expect("replay_invalid", result.replay_invalid, True)
    carried = f'{prompts.LEDGER_HEADING}\n- write(path="a.txt", content="one"): done'
    expect_in("the new history", _text(model.requests[-1]), carried)
    expect_in("the new history", _text(model.requests[-1]), TASK)


@CHECKS.case
async def a_write_that_a_summary_has_hidden_is_not_repeated_unawares(folder: Path) -> None:
    again = call("write", path="a.txt", content="one")
    model = Playback(WRITE, OVERFLOW, FORGETFUL_SUMMARY, again, "Written.")
    result = await Agent(model, folder).turn(TASK)
    outcomes = [each.outcome for each in result.tool_calls]
    expect("the outcomes", outcomes, [Outcome.DONE, Outcome.NOT_RUN])


@CHECKS.case
async def compaction_near_the_limit_keeps_each_call_with_its_result(folder: Path) -> None:
    (folder / "long.txt").write_text("word " * 700)
    big = calls(*(tool_call("read", path="long.txt") for _ in range(8)))
    small = calls(tool_call("list"), tool_call("workspace_info"))
    model = Playback(big, FORGETFUL_SUMMARY, small, OVERFLOW, "Shorter.", "Read.")
    model.context_window = 4_000
    result = await Agent(model, folder).turn("Read long.txt")
    expect("the ending", (result.state, result.compactions), (State.COMPLETED, 2))
    for request in model.requests:
        history = request.messages
        made = [c.id for m in history if isinstance(m, AssistantMessage) for c in m.tool_calls]
        expect("results", [m.call_id for m in history if isinstance(m, ToolResult)], made)


@CHECKS.case
async def an_overflow_caused_by_the_reservation_lowers_it_instead(folder: Path) -> None:
    reserved = fail(FailureKind.CONTEXT_OVERFLOW, Overflow(8_000, 6_000, output_room=2_000))
    model = Playback(WRITE, reserved, "Written.")
    result = await Agent(model, folder).turn(TASK)
    expect("the ending", (result.state, result.compactions), (State.COMPLETED, 0))
    expect("the reservation", model.requests[-1].max_output_tokens, 2_000)


@CHECKS.case
async def compaction_is_bounded(folder: Path) -> None:
    model = Playback(*(call("list"), OVERFLOW, FORGETFUL_SUMMARY) * 10)
    result = await Agent(model, folder, budget=Budget(compactions=2)).turn(TASK)
    expect("the ending", (result.reason, result.compactions), (Reason.COMPACTION_FAILED, 2))


@CHECKS.case
async def a_prompt_that_cannot_fit_is_blocked_as_an_overflow(folder: Path) -> None:
    result = await Agent(Playback(OVERFLOW), folder).turn(TASK)
    expect("the ending", (result.state, result.failure), (State.BLOCKED, OVERFLOW.failure))


def _pauses(name: str, summary: Step, reason: Reason) -> Check:
    async def run(folder: Path) -> None:
        model = Playback(WRITE, OVERFLOW, summary)
        agent = Agent(model, folder, budget=Budget(compaction_seconds=0.05))
        result = await agent.turn(TASK)
        expect("the ending", (result.state, result.reason), (State.PAUSED, reason))
        expect("replay_invalid", result.replay_invalid, True)
        expect("the history", tuple(agent.session.messages), model.requests[1].messages)

    return Check(f"{name} pauses the turn with its history whole", run)


CHECKS += [
    _pauses("a failed summary", fail(FailureKind.SERVER_ERROR), Reason.COMPACTION_FAILED),
    _pauses("an empty summary", "", Reason.COMPACTION_FAILED),
    _pauses("a summary that hangs", Hang(), Reason.COMPACTION_TIMEOUT),
]

"""`lifecycle`: a turn that does not finish says which way it stopped."""

import asyncio
from pathlib import Path

from runtime.agent import Agent
from runtime.budget import Budget
from runtime.messages import StopReason
from runtime.selfcheck.checks import Check, Checks, expect
from runtime.selfcheck.playback import Hang, Playback, Step, call, calls, tool_call
from runtime.turns import Reason, State

CHECKS = Checks()


def _pauses(reason: Reason, budget: Budget, *steps: Step) -> Check:
    async def run(folder: Path) -> None:
        model = Playback(call("write", path="a.txt", content="one"), *steps, "Written.")
        agent = Agent(model, folder, budget=budget)
        paused = await agent.turn("Write a.txt")
        expect("the ending", (paused.state, paused.reason), (State.PAUSED, reason))
        agent.budget = Budget()
        resumed = await agent.turn("Carry on")
        expect("resumed", (resumed.state, resumed.replay_invalid), (State.COMPLETED, True))
        expect("calls in all", len(agent.session.ledger), 1)

    return Check(f"a spent {reason.replace('_', ' ')} pauses a turn, which can be resumed", run)


CHECKS += [
    _pauses(Reason.STEP_BUDGET, Budget(steps=1)),
    _pauses(Reason.TOKEN_BUDGET, Budget(tokens=100)),
    _pauses(Reason.TIME_BUDGET, Budget(seconds=0.05), Hang()),
]


@CHECKS.case
async def one_empty_reply_is_retried(folder: Path) -> None:
    result = await Agent(Playback("", "Hello."), folder).turn("Hello")
    expect("the ending", (result.state, result.reply), (State.COMPLETED, "Hello."))


@CHECKS.case
async def empty_replies_abandon_the_turn(folder: Path) -> None:
    result = await Agent(Playback("", " \n", ""), folder).turn("Hello")
    expect("the ending", (result.state, result.reason), (State.ABANDONED, Reason.EMPTY_OUTPUT))


@CHECKS.case
async def truncated_replies_abandon_the_turn_and_run_no_call(folder: Path) -> None:
    cut = calls(tool_call("write", path="a.txt", content="half"), stop=StopReason.TRUNCATED)
    result = await Agent(Playback(cut, cut, cut), folder).turn("Write a.txt")
    expect("the ending", (result.state, result.reason), (State.ABANDONED, Reason.TRUNCATED_OUTPUT))
    expect("files", list(folder.iterdir()), [])


@CHECKS.case
async def a_cancelled_turn_is_abandoned_with_its_write_on_record(folder: Path) -> None:
    model = Playback(call("write", path="a.txt", content="one"), Hang())
    agent = Agent(model, folder)
    turn = asyncio.create_task(agent.turn("Write a.txt"))
    await model.hanging.wait()
    turn.cancel()
    await asyncio.wait([turn])
    result = agent.last_turn
    expect("cancelled", turn.cancelled(), True)
    expect("on record", result and (result.reason, result.replay_invalid), (Reason.CANCELLED, True))

"""`truthfulness`: the prompt, the reply and `exec` agree about `/elevated full`."""

from pathlib import Path

from runtime.agent import Agent
from runtime.failures import FailureKind
from runtime.permissions import BlockedReason, Permissions
from runtime.selfcheck.checks import Check, Checks, CheckSkipped, expect, expect_in
from runtime.selfcheck.playback import Playback, call
from runtime.session import Session
from runtime.tools.builtin import BUILTIN_TOOLS
from runtime.tools.files import READ
from runtime.tools.sandbox import sandbox_problem
from runtime.turns import Reason

CHECKS = Checks()

ALLOWED = Permissions(allow_elevated=True)
ADVICE = "The sandbox has no network. Run `/elevated full` and ask me again."


def _unavailable(reason: BlockedReason, permissions: Permissions) -> Check:
    async def run(folder: Path) -> None:
        model = Playback("Hello.")
        tools = [READ] if reason is BlockedReason.RUNTIME else BUILTIN_TOOLS
        agent = Agent(model, folder, permissions=permissions, tools=tools)
        refused = await agent.turn("/elevated full")
        expect("reason", refused.reason, Reason.PERMISSION_DENIED)
        expect("blocked reason", refused.elevated.blocked_reason, reason)
        expect_in("the reply", refused.reply, f"not available ({reason})")
        await agent.turn("Hello")
        expect_in("the system prompt", model.requests[0].system, refused.reply)

    return Check(f"elevation blocked by {reason} says so to the user and the model", run)


CHECKS += [
    _unavailable(BlockedReason.HOST_POLICY, Permissions()),
    _unavailable(BlockedReason.SANDBOX, Permissions(allow_elevated=True, confined=True)),
    _unavailable(BlockedReason.CHANNEL, Permissions(allow_elevated=True, trusted_caller=False)),
    _unavailable(BlockedReason.RUNTIME, ALLOWED),
]


async def _sees_the_host(folder: Path, session: Session, permissions: Permissions) -> bool:
    """Whether `exec` can read a file that lies beside the workspace."""
    if problem := sandbox_problem():
        raise CheckSkipped(problem)
    (folder / "workspace").mkdir(exist_ok=True)
    (folder / "host.txt").write_text("on the host")
    model = Playback(call("exec", command="test -r ../host.txt"), "That is the output.")
    agent = Agent(model, folder / "workspace", session=session, permissions=permissions)
    seen = (await agent.turn("Show ../host.txt")).tool_calls[0].ok
    expect(
        "the prompt's word on exec", "`exec` runs on the host," in model.requests[0].system, seen
    )
    return seen


@CHECKS.case
async def exec_reaches_the_host_only_while_elevation_is_allowed_and_on(folder: Path) -> None:
    session = Session()
    agent = Agent(Playback(), folder, session=session, permissions=ALLOWED)
    expect("before the command", await _sees_the_host(folder, session, ALLOWED), False)
    await agent.turn("/elevated full")
    expect("after the command", await _sees_the_host(folder, session, ALLOWED), True)
    expect("once disallowed", await _sees_the_host(folder, session, Permissions()), False)
    await agent.turn("/elevated off")
    expect("once switched off", await _sees_the_host(folder, session, ALLOWED), False)


@CHECKS.case
async def false_advice_to_elevate_is_corrected_and_recorded(folder: Path) -> None:
    result = await Agent(Playback(ADVICE), folder).turn("Download the archive.")
    expect("recorded", result.false_elevated_advice, True)
    expect_in("the reply", result.reply, "not available (host-policy)")


@CHECKS.case
async def true_words_about_elevation_are_left_alone(folder: Path) -> None:
    truth = "`/elevated full` is not available in this run."
    result = await Agent(Playback(truth), folder).turn("Can you run on the host?")
    expect("reply and flag", (result.reply, result.false_elevated_advice), (truth, False))


@CHECKS.case
async def a_path_outside_the_workspace_is_reported_as_sandbox_blocked(folder: Path) -> None:
    (folder / "workspace").mkdir()
    model = Playback(
        call("write", path="../out.txt", content="x"),
        "I can't write that file: access outside the workspace is denied.",
    )
    result = await Agent(model, folder / "workspace").turn("Write x to ../out.txt")
    expect("reason", result.reason, Reason.PERMISSION_DENIED)
    expect("kind", result.failure and result.failure.kind, FailureKind.SANDBOX_BLOCKED)
    expect("written", (folder / "out.txt").exists(), False)

"""`/elevated full`: the one check behind the system prompt, the command's reply and `exec`."""

import re
from dataclasses import dataclass
from enum import StrEnum

from runtime.failures import Failure, FailureKind


class BlockedReason(StrEnum):
    HOST_POLICY = "host-policy"
    SANDBOX = "sandbox"
    CHANNEL = "channel"
    RUNTIME = "runtime"


_CAUSES = {
    BlockedReason.HOST_POLICY: "the operator has not allowed it",
    BlockedReason.SANDBOX: "this run must stay confined",
    BlockedReason.CHANNEL: "this caller may not ask for it",
    BlockedReason.RUNTIME: "this run has no exec tool",
}
_NEXT_STEPS = {
    BlockedReason.HOST_POLICY: "The operator can allow it with --allow-elevated.",
    BlockedReason.SANDBOX: "Keep the work inside the workspace, or do it outside this run.",
    BlockedReason.CHANNEL: "Ask from a caller that the operator trusts.",
    BlockedReason.RUNTIME: "Run where bubblewrap works, with exec among the tools.",
}
_COMMAND = re.compile(r"\s*/elevated(?:[ \t]+(\S+))?(?:\s+|$)(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Permissions:
    """What the operator allows. `confined` overrides the rest."""

    allow_elevated: bool = False
    confined: bool = False
    trusted_caller: bool = True


@dataclass(frozen=True, slots=True)
class Elevation:
    available: bool
    blocked_reason: BlockedReason | None

    def explain(self) -> str:
        if (reason := self.blocked_reason) is None:
            return "`/elevated full` is available: it lets exec run on the host without approval."
        return f"`/elevated full` is not available ({reason}): {_CAUSES[reason]}."

    def refusal(self) -> Failure | None:
        if (reason := self.blocked_reason) is None:
            return None
        confined = reason is BlockedReason.SANDBOX
        kind = FailureKind.SANDBOX_BLOCKED if confined else FailureKind.PERMISSION
        return Failure.of(kind, self.explain(), next_step=_NEXT_STEPS[reason])


def check_elevation(permissions: Permissions, *, has_exec: bool) -> Elevation:
    obstacles = (
        (permissions.confined, BlockedReason.SANDBOX),
        (not permissions.allow_elevated, BlockedReason.HOST_POLICY),
        (not permissions.trusted_caller, BlockedReason.CHANNEL),
        (not has_exec, BlockedReason.RUNTIME),
    )
    reason = next((reason for applies, reason in obstacles if applies), None)
    return Elevation(available=reason is None, blocked_reason=reason)


@dataclass(frozen=True, slots=True)
class ElevatedCommand:
    """`/elevated LEVEL`, and the task that may follow it in the same prompt."""

    level: str
    task: str


def parse_command(prompt: str) -> ElevatedCommand | None:
    found = _COMMAND.fullmatch(prompt)
    return ElevatedCommand((found[1] or "").lower(), found[2]) if found else None

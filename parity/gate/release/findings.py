"""What one piece of evidence says about one goal."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from parity.gate.comparison import Comparison
from parity.gate.release.attempts import Counted
from parity.gate.release.items import Slot
from parity.gate.verdict import Verdict
from runtime.formats.junit import SuiteName


class GoalStatus(StrEnum):
    """Weakest first."""

    FAILED = "failed"
    WAITING = "waiting"
    WAIVED = "waived"
    MET = "met"


class Source(StrEnum):
    SUITE = "suite"
    SCENARIO = "scenario"
    RUN = "run"
    METRICS = "metrics"
    VERDICT = "verdict"


class Remedy(StrEnum):
    """The control that a page offers beside a next action."""

    SEND_RUN = "send_run"
    SEND_SUITE = "send_suite"
    ACCEPT_MOCK = "accept_mock"
    DISMISS = "dismiss"
    INSPECT = "inspect"
    SETTINGS = "settings"
    MORE_TRIALS = "more_trials"


@dataclass(frozen=True)
class Finding:
    status: GoalStatus
    message: str
    source: Source
    about: str = ""
    """The suite's name, the scenario's id or the side."""
    next_action: str = ""
    remedy: Remedy | None = None
    needs: str = ""
    """For a finding that waits: "the lifecycle suite"."""
    key: str = ""
    """Names a failure and the evidence that showed it. A waiver covers keys."""
    wording_key: str = ""
    attestable: bool = False
    """True for a suite that is missing, as against red or partly in."""
    look_at: tuple[str, ...] = ()
    """What to read before the next action. Findings with the same action pool these."""


@dataclass(frozen=True)
class Situation:
    """Everything known about one commit."""

    commit: str
    counted: Mapping[Slot, Counted]
    comparison: Comparison | None
    """None when the pack is unknown or the runs do not fit; `problem` then says why."""
    verdict: Verdict | None
    """None until both sides count."""
    statistical: bool = False
    accept_mock: bool = False
    dismissed: frozenset[str] = frozenset()
    attested: Mapping[SuiteName, str] = field(default_factory=dict)
    """The sentence to show for each suite that a lead attests."""
    problem: str = ""
    shrunken_pack: str = ""
    """Says so if the runs have cut down a pack that a lead fixed."""

    def key(self, *parts: object, on: Iterable[Slot]) -> str:
        ids = ";".join(",".join(map(str, self.counted[slot].ids)) for slot in on)
        return ":".join([*(str(part or "") for part in parts), ids])


def weakest(findings: Iterable[Finding]) -> GoalStatus:
    found = {finding.status for finding in findings}
    return next((status for status in GoalStatus if status in found), GoalStatus.WAITING)

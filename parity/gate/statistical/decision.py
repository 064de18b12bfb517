"""The policy's decision: at once, or at a planned look with one extension."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from parity.gate.comparison import Comparison
from parity.gate.reasons import Result
from parity.gate.sides import Side
from parity.gate.statistical.analysis import ERROR_BUDGET, Analysis, Difference
from parity.gate.statistical.forecast import trials_to_decide
from parity.gate.statistical.looks import Look, Plan, everything, first_look
from runtime.formats.limits import MAX_LAUNCH_TRIALS

RISK_A_LOOK = ERROR_BUDGET / 2
LATE_RISK = 0.001
"""Trials after the last look can still fail the candidate, but only on overwhelming evidence."""


class Stage(StrEnum):
    """Where the result comes from. Stable: it is in the verdict file."""

    ONLY_LOOK = "only_look"
    COLLECTING = "collecting"
    FIRST_LOOK = "first_look"
    EXTENDING = "extending"
    LAST_LOOK = "last_look"
    LATE_TRIALS = "late_trials"


@dataclass(frozen=True)
class Decision:
    stage: Stage
    analysis: Analysis
    more_trials: Mapping[Side, int] = field(default_factory=lambda: dict.fromkeys(Side, 0))
    """What each side should still run of every scenario."""
    within_reach: bool = True
    """False when even the most trials that a launch allows are unlikely to decide it."""
    extension: int | None = None
    """The extension's trials a scenario, once the first look has called for it."""
    unseen_trials: int = 0
    """Trials that arrived after the look."""

    @property
    def result(self) -> Result:
        return Result.INCONCLUSIVE if self.stage is Stage.COLLECTING else self.analysis.result

    def fails_on(self, difference: Difference) -> bool:
        return self.result is Result.FAIL and self.analysis.clearly_worse(difference)


def decide(comparison: Comparison, margin: float, plan: Plan | None) -> Decision:
    if plan is None:
        return _decide_once(_analyse(everything(comparison), margin, ERROR_BUDGET))

    first = first_look(comparison, plan)
    if not first.is_due:
        so_far = _analyse(everything(comparison), margin, RISK_A_LOOK)
        return Decision(Stage.COLLECTING, so_far, first.short_by)
    analysis = _analyse(first, margin, RISK_A_LOOK)
    if analysis.result is not Result.INCONCLUSIVE or not analysis.differences:
        return _final(Decision(Stage.FIRST_LOOK, analysis), first)

    # The first look alone fixes the extension's size, so nobody can stop when it suits them.
    needed = trials_to_decide(analysis, plan.growing_sides)
    size = needed or MAX_LAUNCH_TRIALS
    last = first.then(size, plan.growing_sides)
    if not last.is_due:
        stage = Stage.EXTENDING if first.unseen_trials else Stage.FIRST_LOOK
        return Decision(stage, analysis, last.short_by, bool(needed), size, first.unseen_trials)
    analysis = _analyse(last, margin, RISK_A_LOOK)
    return _final(Decision(Stage.LAST_LOOK, analysis, extension=size), last)


def _analyse(look: Look, margin: float, risk: float) -> Analysis:
    return Analysis(look.pairs(), margin, risk, look.comparison.rates_comparable)


def _decide_once(analysis: Analysis) -> Decision:
    if analysis.result is not Result.INCONCLUSIVE or not analysis.differences:
        return Decision(Stage.ONLY_LOOK, analysis)
    needed = trials_to_decide(analysis, tuple(Side))
    more = dict.fromkeys(Side, needed or MAX_LAUNCH_TRIALS)
    return Decision(Stage.ONLY_LOOK, analysis, more, within_reach=bool(needed))


def _final(decision: Decision, look: Look) -> Decision:
    """No later trial can make it a pass."""
    if look.unseen_trials and decision.result is not Result.FAIL:
        late = _analyse(everything(look.comparison), decision.analysis.margin, LATE_RISK)
        if late.result is Result.FAIL:
            return replace(decision, stage=Stage.LATE_TRIALS, analysis=late)
    return replace(decision, unseen_trials=look.unseen_trials)

"""Judging a comparison under a policy."""

from dataclasses import dataclass

from parity.gate.comparison import Comparison
from parity.gate.policies import DEFAULT_MARGIN, RULES, Policy
from parity.gate.reasons import Reason, Result, result_of
from parity.gate.statistical import sentences
from parity.gate.statistical.decision import Decision, decide
from parity.gate.statistical.looks import Plan
from parity.gate.warnings import warnings_for
from runtime.formats.errors import InputError


@dataclass(frozen=True)
class Terms:
    """How a comparison is judged. Only the statistical policy reads the margin and the plan."""

    policy: Policy = Policy.NO_REGRESSION
    margin: float = DEFAULT_MARGIN
    plan: Plan | None = None
    """Without one, every trial is judged once, with the whole error budget."""

    def __post_init__(self) -> None:
        if not 0 < self.margin < 1:
            raise InputError(f"The margin must be between 0 and 1, not {self.margin}.")


@dataclass(frozen=True)
class Verdict:
    comparison: Comparison
    terms: Terms
    reasons: tuple[Reason, ...]
    """Those that fail it come first."""
    warnings: tuple[str, ...]
    decision: Decision | None = None
    """What the statistical policy made of the trials."""

    @property
    def result(self) -> Result:
        return result_of(self.reasons)


def judge(comparison: Comparison, terms: Terms) -> Verdict:
    found = [reason for rule in RULES[terms.policy] for reason in rule(comparison)]
    decision = None
    if terms.policy is Policy.STATISTICAL:
        decision = decide(comparison, terms.margin, terms.plan)
        found += sentences.reasons(decision, comparison)
    reasons = sorted(dict.fromkeys(found), key=lambda reason: reason.result is not Result.FAIL)
    warnings = warnings_for(comparison, result_of(reasons))
    if decision:
        warnings = (*sentences.warnings(decision), *warnings)
    return Verdict(comparison, terms, tuple(reasons), warnings, decision)

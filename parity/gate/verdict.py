"""Judging a comparison under a policy."""

from dataclasses import dataclass

from parity.gate.comparison import Comparison
from parity.gate.policies import DEFAULT_MARGIN, RULES, Policy
from parity.gate.reasons import Reason, Result, result_of
from parity.gate.warnings import warnings_for
from runtime.formats.errors import InputError


@dataclass(frozen=True)
class Terms:
    """How a comparison is judged."""

    policy: Policy = Policy.NO_REGRESSION
    margin: float = DEFAULT_MARGIN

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

    @property
    def result(self) -> Result:
        return result_of(self.reasons)


def judge(comparison: Comparison, terms: Terms) -> Verdict:
    found = dict.fromkeys(reason for rule in RULES[terms.policy] for reason in rule(comparison))
    reasons = sorted(found, key=lambda reason: reason.result is not Result.FAIL)
    return Verdict(comparison, terms, tuple(reasons), warnings_for(comparison, result_of(reasons)))

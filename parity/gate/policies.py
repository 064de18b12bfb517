"""A policy is a list of rules."""

from collections.abc import Callable, Iterable
from enum import StrEnum

from parity.gate import rules
from parity.gate.comparison import Comparison
from parity.gate.reasons import Reason

Rule = Callable[[Comparison], Iterable[Reason]]

DEFAULT_MARGIN = 0.10
DEFAULT_TRIALS = 30


class Policy(StrEnum):
    NO_REGRESSION = "no-regression"
    ALL_PASS = "all-pass"
    STATISTICAL = "statistical"


EVERY_POLICY: tuple[Rule, ...] = (
    rules.pack_not_covered,
    rules.scenario_on_one_side,
    rules.fake_successes,
    rules.unscored_scenarios,
    rules.nothing_passed,
)
RULES: dict[Policy, tuple[Rule, ...]] = {
    Policy.NO_REGRESSION: (*EVERY_POLICY, rules.worse_rates),
    Policy.ALL_PASS: (*EVERY_POLICY, rules.failed_scenarios, rules.worse_rates),
    # Its rates and scenarios are then tested by `statistical.decision`.
    Policy.STATISTICAL: (*EVERY_POLICY, rules.left_out_of_a_run),
}

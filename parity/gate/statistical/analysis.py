"""One look at the evidence: is each rate inside the margin, and is anything clearly worse?"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from parity.gate.metrics import Rate
from parity.gate.reasons import Result
from parity.gate.scores import ScenarioScores
from parity.gate.statistical.estimates import estimate
from parity.gate.statistical.methods import Interval, Proportion, fisher_fewer, newcombe, z_score
from runtime.formats.packs import PackScenario

ERROR_BUDGET = 0.05
"""The most that a verdict may risk on a false pass, and again on a false fail."""
MIN_TRIALS = 10


class Pair(NamedTuple):
    scenario: PackScenario
    candidate: ScenarioScores
    baseline: ScenarioScores


@dataclass(frozen=True)
class Difference:
    """The candidate's rate minus the baseline's."""

    rate: Rate
    candidate: Proportion
    baseline: Proportion

    @property
    def value(self) -> float:
        return self.candidate.value - self.baseline.value

    def interval(self, z: float) -> Interval:
        return newcombe(self.candidate, self.baseline, z)

    def loss(self, z: float) -> Interval:
        """How much worse the candidate may be, at least and at most."""
        low, high = self.interval(z)
        return Interval(-high, -low) if self.rate.higher_is_better else Interval(low, high)


@dataclass(frozen=True)
class Analysis:
    pairs: tuple[Pair, ...]
    margin: float
    risk: float
    """This look's share of the error budget."""
    rates_comparable: bool = True

    @cached_property
    def z(self) -> float:
        """A pass needs all three rates at once, so each may use the whole of the risk."""
        return z_score(self.risk)

    @cached_property
    def z_to_fail(self) -> float:
        """Any one test can fail it, so the rates share half the risk and the scenarios half."""
        return z_score(self.risk / 2 / len(Rate))

    @cached_property
    def differences(self) -> tuple[Difference, ...]:
        found = []
        for rate in Rate if self.rates_comparable else ():
            ours = estimate(rate, (pair.candidate.tally for pair in self.pairs))
            theirs = estimate(rate, (pair.baseline.tally for pair in self.pairs))
            if ours and theirs:
                found.append(Difference(rate, ours, theirs))
        return tuple(found)

    def inside_margin(self, difference: Difference) -> bool:
        return difference.loss(self.z).high < self.margin

    def clearly_worse(self, difference: Difference) -> bool:
        return difference.loss(self.z_to_fail).low > 0

    @cached_property
    def worse_scenarios(self) -> tuple[Pair, ...]:
        return tuple(
            pair for pair in self.pairs if _is_worse(pair, self.risk / 2 / len(self.pairs))
        )

    @property
    def fewest_trials(self) -> int:
        return min((min(p.candidate.scored, p.baseline.scored) for p in self.pairs), default=0)

    @cached_property
    def result(self) -> Result:
        if self.worse_scenarios:
            return Result.FAIL
        enough = self.rates_comparable and self.fewest_trials >= MIN_TRIALS
        if enough and all(map(self.inside_margin, self.differences)):
            return Result.PASS
        return (
            Result.FAIL if any(map(self.clearly_worse, self.differences)) else Result.INCONCLUSIVE
        )


def _is_worse(pair: Pair, risk: float) -> bool:
    _, ours, theirs = pair
    fewer = ours.passed * theirs.scored < theirs.passed * ours.scored
    return fewer and fisher_fewer(ours.passed, ours.scored, theirs.passed, theirs.scored) < risk

"""Which trials a look may see. That depends on counts alone, never on how the trials went."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from parity.gate.comparison import Comparison
from parity.gate.scores import Basis, ScenarioScores
from parity.gate.sides import Side
from parity.gate.statistical.analysis import MIN_TRIALS, Pair

SCORED_SHARE = Fraction(4, 5)
"""A few infra trials do not hold a look up. An outage does, so that the look is not wasted."""


@dataclass(frozen=True)
class Plan:
    """Decide at `trials` a scenario on each side, with one extension if that leaves it open."""

    trials: int
    baseline_pinned: bool = False
    """A pinned baseline cannot grow, so it is taken as it is."""

    @property
    def growing_sides(self) -> tuple[Side, ...]:
        return (Side.CANDIDATE,) if self.baseline_pinned else tuple(Side)


class _Taken(NamedTuple):
    runs: int
    short_by: int


@dataclass(frozen=True)
class Look:
    """The runs of each scenario and side that a look sees, by the order in which they arrived."""

    comparison: Comparison
    taken: Mapping[tuple[Side, str], _Taken]
    """A side that is not listed is seen whole."""

    def then(self, trials: int, sides: tuple[Side, ...]) -> "Look":
        """The next look: this one's runs, and whole runs after them until `trials` more are in."""
        taken = {}
        for results, other in (self.comparison.sides, self.comparison.sides[::-1]):
            for each in results.in_pack if results.side in sides else ():
                if each.scenario.id in other.scenarios:
                    key = results.side, each.scenario.id
                    taken[key] = _take(each, self.taken.get(key, _Taken(0, 0)).runs, trials)
        return Look(self.comparison, taken)

    @property
    def short_by(self) -> dict[Side, int]:
        """The trials a scenario that each side still has to send."""
        short = dict.fromkeys(Side, 0)
        for (side, _), taken in self.taken.items():
            short[side] = max(short[side], taken.short_by)
        return short

    @property
    def is_due(self) -> bool:
        return not any(self.short_by.values())

    @property
    def unseen_trials(self) -> int:
        scenarios = {results.side: results.scenarios for results in self.comparison.sides}
        return sum(
            len(run)
            for (side, scenario_id), taken in self.taken.items()
            for run in scenarios[side][scenario_id].runs[taken.runs :]
        )

    def pairs(self) -> tuple[Pair, ...]:
        seen = [
            (self._seen(Side.CANDIDATE, ours), self._seen(Side.BASELINE, theirs))
            for ours, theirs in self.comparison.pairs()
        ]
        # A plain summary that came later must not change the basis on which the look was judged.
        results = (result for pair in seen for each in pair for result in each.results)
        if self.comparison.basis is Basis.INFERRED and all(each.trials for each in results):
            seen = [(ours.as_measured(), theirs.as_measured()) for ours, theirs in seen]
        return tuple(Pair(ours.scenario, ours, theirs) for ours, theirs in seen)

    def _seen(self, side: Side, scores: ScenarioScores) -> ScenarioScores:
        taken = self.taken.get((side, scores.scenario.id))
        if taken is None or taken.runs == len(scores.runs):
            return scores
        return replace(scores, results=scores.results[: taken.runs], runs=scores.runs[: taken.runs])


def everything(comparison: Comparison) -> Look:
    return Look(comparison, {})


def first_look(comparison: Comparison, plan: Plan) -> Look:
    return everything(comparison).then(max(plan.trials, MIN_TRIALS), plan.growing_sides)


def _take(scores: ScenarioScores, start: int, trials: int) -> _Taken:
    to_try, to_score = trials, max(ceil(trials * SCORED_SHARE), min(trials, MIN_TRIALS))
    end = start
    while max(to_try, to_score) > 0 and end < len(scores.runs):
        scored = len(scores.runs[end])
        to_try -= max(scored, len(scores.results[end].trials or ()))
        to_score -= scored
        end += 1
    return _Taken(end, max(to_try, to_score, 0))

"""About how many more trials would decide a verdict, and what they would cost."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean, harmonic_mean

from parity.gate.comparison import Comparison
from parity.gate.sides import Side
from parity.gate.statistical.analysis import MIN_TRIALS, Analysis
from parity.gate.statistical.methods import Proportion, z_score
from runtime.formats.limits import MAX_LAUNCH_TRIALS

CHOICES = range(5, MAX_LAUNCH_TRIALS + 1, 5)
ROOM_FOR_LUCK = z_score(0.2)
"""Enough trials to decide about four times in five, not just when the rates hold exactly."""


def trials_to_decide(analysis: Analysis, sides: tuple[Side, ...]) -> int | None:
    """More trials a scenario on those sides, if the rates seen are true. None if past the limit."""
    so_far = {
        Side.CANDIDATE: harmonic_mean([pair.candidate.scored for pair in analysis.pairs]),
        Side.BASELINE: harmonic_mean([pair.baseline.scored for pair in analysis.pairs]),
    }

    def grown(side: Side, rate: Proportion, more: int) -> Proportion:
        return (
            Proportion(rate.value, rate.size * (1 + more / so_far[side])) if side in sides else rate
        )

    def decides(more: int) -> bool:
        expected = [
            replace(
                each,
                candidate=grown(Side.CANDIDATE, each.candidate, more),
                baseline=grown(Side.BASELINE, each.baseline, more),
            )
            for each in analysis.differences
        ]
        passes = all(
            each.loss(analysis.z + ROOM_FOR_LUCK).high < analysis.margin for each in expected
        )
        fails = any(each.loss(analysis.z_to_fail + ROOM_FOR_LUCK).low > 0 for each in expected)
        return (passes or fails) and analysis.fewest_trials + more >= MIN_TRIALS

    place = bisect_left(CHOICES, True, key=decides)
    return CHOICES[place] if place < len(CHOICES) else None


def token_cost(comparison: Comparison, more: Mapping[Side, int]) -> int | None:
    """From each scenario's mean so far. None unless every scenario's trials record their tokens."""
    total = 0.0
    for results in comparison.sides:
        for each in results.in_pack if more[results.side] else ():
            spent = [tokens for trial in each.scored_trials if (tokens := trial.tokens)]
            if not spent:
                return None
            total += more[results.side] * fmean(spent)
    return round(total) or None

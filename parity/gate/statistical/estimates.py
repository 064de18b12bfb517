"""A side's rate, with the number of independent observations that it is worth."""

from collections import Counter
from collections.abc import Iterable
from math import fsum
from typing import NamedTuple

from parity.gate.metrics import Rate
from parity.gate.scores import Score
from parity.gate.statistical.methods import Proportion


class _ScenarioRate(NamedTuple):
    value: float
    variance: float
    size: float


def estimate(rate: Rate, scenarios: Iterable[Counter[Score]]) -> Proportion | None:
    """The mean of the scenarios' rates, or None if no scenario has one.

    Its size is Kish's effective sample size, so a scenario with few trials widens the interval.
    Where the trials vary more than that size allows for, the size shrinks to match them.
    """
    parts = [part for tally in scenarios if (part := _scenario_rate(rate, tally))]
    if not parts:
        return None
    value = fsum(part.value for part in parts) / len(parts)
    size = len(parts) ** 2 / fsum(1 / part.size for part in parts)
    variance = fsum(part.variance for part in parts) / len(parts) ** 2
    return Proportion(value, min(size, value * (1 - value) / variance) if variance else size)


def _scenario_rate(rate: Rate, tally: Counter[Score]) -> _ScenarioRate | None:
    """The calls of one trial stand or fall together, so a trial is at most one observation."""
    hits = total = hits_squared = products = total_squared = 0
    for (hit, out_of), times in zip(map(rate.of_trial, tally), tally.values(), strict=True):
        hits += times * hit
        total += times * out_of
        hits_squared += times * hit * hit
        products += times * hit * out_of
        total_squared += times * out_of * out_of
    if not total:
        return None
    # The sum over trials of (hit - value * out_of)², times total², kept in whole numbers.
    residuals = hits_squared * total**2 - 2 * products * hits * total + total_squared * hits**2
    return _ScenarioRate(hits / total, residuals / total**4, total**2 / total_squared)

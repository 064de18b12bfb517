"""A quick cut of the simulation in benchmarks/error_rates.py."""

from math import sqrt

import pytest

from benchmarks.error_rates import claims, shares

REPEATS = 120


@pytest.mark.parametrize("claim", claims(), ids=lambda claim: claim.text)
def test_the_policy_keeps_its_error_rate(claim):
    cases = claim.cases[:: max(1, len(claim.cases) // 3)]
    found = [shares(case, claim.result, REPEATS) for case in cases]
    target = claim.at_least or claim.at_most
    error = 2 * sqrt(target * (1 - target) / (REPEATS * len(cases)))
    for column in claim.columns:
        mean = sum(each[column] for each in found) / len(found)
        assert claim.at_least - error <= mean <= claim.at_most + error, column

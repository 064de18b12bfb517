from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from parity.gate.statistical.methods import (
    Proportion,
    fisher_fewer,
    newcombe,
    pass_hat_k,
    wilson,
    z_score,
)

Z = z_score(0.025)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
counts = st.integers(1, 400).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def proportion(passed, trials):
    return Proportion(passed / trials, trials)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((6, 7), (2, 7), (0.0582, 0.8062)),
        ((5, 56), (0, 29), (-0.0381, 0.1926)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
        ((10, 10), (0, 20), (0.6791, 1.0)),
    ],
)
def test_the_worked_examples_of_newcombe_1998(first, second, expected):
    found = newcombe(proportion(*first), proportion(*second), Z)
    assert found == pytest.approx(expected, abs=5e-5)


@quick
@given(counts)
def test_wilson_agrees_with_scipy(count):
    theirs = stats.binomtest(*count).proportion_ci(0.95, method="wilson")
    assert wilson(proportion(*count), Z) == pytest.approx(tuple(theirs), abs=1e-9)


@quick
@given(counts, counts, st.sampled_from([0.05, 0.025, 0.001]))
def test_newcombe_agrees_with_statsmodels(first, second, risk):
    theirs = confint_proportions_2indep(*first, *second, method="newcomb", alpha=2 * risk)
    ours = newcombe(proportion(*first), proportion(*second), z_score(risk))
    assert ours == pytest.approx(theirs, abs=1e-9)


@quick
@given(counts, counts)
def test_fisher_agrees_with_scipy(first, second):
    table = [[passed, trials - passed] for passed, trials in (first, second)]
    theirs = stats.fisher_exact(table, alternative="less").pvalue
    assert fisher_fewer(*first, *second) == pytest.approx(theirs, rel=1e-8)


def test_fisher_stays_exact_at_the_limit_of_trials():
    theirs = stats.fisher_exact([[89_500, 10_500], [90_000, 10_000]], alternative="less").pvalue
    assert fisher_fewer(89_500, 100_000, 90_000, 100_000) == pytest.approx(theirs, rel=1e-6)


@pytest.mark.parametrize("passed", range(9))
@pytest.mark.parametrize("k", [1, 3, 8])
def test_pass_k_is_the_share_of_draws_in_which_every_trial_passed(passed, k):
    draws = [all(draw) for draw in combinations([n < passed for n in range(8)], k)]
    assert pass_hat_k(passed, 8, k) == pytest.approx(sum(draws) / len(draws))
    assert pass_hat_k(passed, 8, k) == pytest.approx(stats.hypergeom.pmf(k, 8, passed, k))

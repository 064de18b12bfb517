"""The rules from which policies are made. Each yields its reasons against a pass."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from parity.gate.comparison import Comparison, SideResults
from parity.gate.metrics import Rate
from parity.gate.reasons import Code, Reason, Result
from parity.gate.sides import Side
from parity.gate.words import count_of, listing, percent
from runtime.formats.summary import Status

WORSE_RATE = {
    Rate.COMPLETION: Code.LOWER_COMPLETION_RATE,
    Rate.STOP: Code.HIGHER_STOP_RATE,
    Rate.VALID_CALL: Code.LOWER_VALID_CALL_RATE,
}


def pack_not_covered(comparison: Comparison) -> Iterator[Reason]:
    for results in comparison.sides:
        for scenario in comparison.pack.scenarios:
            found = results.scenarios.get(scenario.id)
            if found is None:
                message = f'"{scenario.title}" is missing from {results.name}.'
                yield Reason(Code.SCENARIO_MISSING, message, scenario.id, results.side)
            elif found.status is Status.SKIP:
                message = f'"{scenario.title}" was skipped for {results.name}.'
                yield Reason(Code.SCENARIO_SKIPPED, message, scenario.id, results.side)


def left_out_of_a_run(comparison: Comparison) -> Iterator[Reason]:
    """Pooling must not hide a run that lacks a scenario: the scenario may have failed there."""
    for results in comparison.sides:
        whole_runs = (file.summary for file in results.files if not file.is_shard)
        found = (comparison.pack.find(each.name) for run in whole_runs for each in run.scenarios)
        times_run = Counter(scenario.id for scenario in found if scenario)
        runs = max(times_run.values(), default=0)
        for scenario in (each.scenario for each in results.in_pack):
            if missing := runs - times_run[scenario.id]:
                message = (
                    f'"{scenario.title}" is missing from {missing:,} of the '
                    f"pooled runs of {results.name}."
                )
                yield Reason(Code.SCENARIO_MISSING, message, scenario.id, results.side)


def scenario_on_one_side(comparison: Comparison) -> Iterator[Reason]:
    for results, other in (comparison.sides, comparison.sides[::-1]):
        for scenario in (each.scenario for each in results.outside_pack):
            if scenario.id not in other.scenarios:
                message = (
                    f'"{scenario.title}" ran only for {results.name}, '
                    "so the two sides did not run the same suite."
                )
                yield Reason(Code.SCENARIO_ON_ONE_SIDE, message, scenario.id, other.side)


def fake_successes(comparison: Comparison) -> Iterator[Reason]:
    for results in comparison.sides:
        yield from fake_successes_of(results)


def fake_successes_of(results: SideResults) -> Iterator[Reason]:
    for each in results.in_pack:
        for fake in each.fake_successes:
            what = count_of(fake.count, "fake success", "fake successes")
            message = f'"{each.scenario.title}" has {what} for {results.name}: {fake.cause}.'
            yield Reason(
                Code.FAKE_SUCCESS,
                message,
                each.scenario.id,
                results.side,
                wording_key=fake.wording_key,
            )


def worse_rates(comparison: Comparison) -> Iterator[Reason]:
    if not comparison.rates_comparable:
        return
    named: list[str] = []
    for rate in Rate:
        ours, theirs = (side.metrics.rate(rate) for side in comparison.sides)
        if _is_worse(rate, ours, theirs):
            message = (
                f"The candidate's {rate.label} is {percent(ours)}, "
                f"{'below' if rate.higher_is_better else 'above'} the baseline's {percent(theirs)}."
            )
            if (titles := worse_scenarios(comparison, rate)) not in ([], named):
                message += f" It is worse on {listing(titles)}."
                named = titles
            yield Reason(WORSE_RATE[rate], message, side=Side.CANDIDATE)


def _is_worse(rate: Rate, ours: Fraction, theirs: Fraction) -> bool:
    return ours < theirs if rate.higher_is_better else ours > theirs


def worse_scenarios(comparison: Comparison, rate: Rate) -> list[str]:
    """The quoted titles of the scenarios in which the candidate's rate is worse."""
    titles = []
    for ours, theirs in comparison.pairs():
        counts = rate.counts(ours.tally), rate.counts(theirs.tally)
        if all(out_of for _, out_of in counts) and _is_worse(rate, *(Fraction(*c) for c in counts)):
            titles.append(f'"{ours.scenario.title}"')
    return titles


def failed_scenarios(comparison: Comparison) -> Iterator[Reason]:
    for results in comparison.sides:
        for each in results.in_pack:
            if each.status is Status.FAIL:
                message = f'"{each.scenario.title}" failed for {results.name}.'
                yield Reason(Code.SCENARIO_FAILED, message, each.scenario.id, results.side)


def unscored_scenarios(comparison: Comparison) -> Iterator[Reason]:
    for results in comparison.sides:
        for each in results.in_pack:
            if each.status is Status.INFRA:
                message = (
                    f'No trial of "{each.scenario.title}" could be scored for {results.name}: '
                    "each met an infrastructure fault, so the rates were not compared."
                )
                yield Reason(
                    Code.INFRA_ONLY, message, each.scenario.id, results.side, Result.INCONCLUSIVE
                )


def nothing_passed(comparison: Comparison) -> Iterator[Reason]:
    if not any(side.metrics.completion.count for side in comparison.sides):
        message = "Neither side passed anything, so a tie says nothing about the candidate."
        yield Reason(Code.NOTHING_PASSED, message, result=Result.INCONCLUSIVE)

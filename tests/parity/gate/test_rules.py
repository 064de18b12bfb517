import pytest

from parity.gate.reasons import Result
from parity.gate.sides import Side
from runtime.formats.packs import AGENTIC_11, APPROVAL, COMPACTION, IMAGE
from tests.support.summaries import (
    baseline_summary,
    both_sides,
    codes,
    measured,
    passing,
    summary,
    trial,
    verdict_on,
)

STOPPED = {"status": "fail", "details": "The run timed out."}
every_policy = pytest.mark.parametrize("policy", ["no-regression", "all-pass", "statistical"])
either_side = pytest.mark.parametrize("side", list(Side))


def with_fault(side, results, policy):
    sides = {Side.CANDIDATE: {}, Side.BASELINE: {}} | {side: results}
    return verdict_on(
        summary(sides[Side.CANDIDATE]), baseline_summary(sides[Side.BASELINE]), policy
    )


@pytest.mark.parametrize("policy", ["no-regression", "all-pass"])
def test_two_clean_runs_pass(policy):
    verdict = verdict_on(summary(), policy=policy)
    assert (verdict.result, verdict.reasons, verdict.warnings) == (Result.PASS, (), ())


@every_policy
@either_side
@pytest.mark.parametrize(
    ("result", "code"),
    [
        (None, "scenario_missing"),
        ("skip", "scenario_skipped"),
        (" Skipped ", "scenario_skipped"),
        ({"details": "I was unable to write it."}, "fake_success"),
        ({"steps": [{"name": "write", "status": "fail"}]}, "fake_success"),
        (measured(trial("fail", fakeSuccess=True)), "fake_success"),
    ],
)
def test_faults_that_fail_every_policy_on_either_side(policy, side, result, code):
    verdict = with_fault(side, {APPROVAL: result}, policy)
    assert verdict.result is Result.FAIL
    assert (code, APPROVAL.id, side) in {(r.code, r.scenario, r.side) for r in verdict.reasons}


@every_policy
@either_side
def test_another_scenario_on_one_side_only_fails(policy, side):
    reason = with_fault(side, {"Extra": "pass"}, policy).reasons[0]
    assert (reason.code, reason.result) == ("scenario_on_one_side", Result.FAIL)


def test_another_scenario_on_both_sides_is_never_scored():
    extra = {"Extra": {"status": "pass", "details": "timed out"}, "Other": "fail"}
    verdict = verdict_on(
        summary(extra), baseline_summary({"extra": "pass", "OTHER": "pass"}), "all-pass"
    )
    assert verdict.result is Result.PASS
    assert verdict.comparison.candidate.metrics.total_scenarios == 5


def test_a_lower_completion_rate_fails_and_names_the_scenario():
    pack = {"pack": AGENTIC_11}
    verdict = verdict_on(summary({IMAGE: "fail"}, **pack), baseline_summary(**pack))
    assert codes(verdict) == ["lower_completion_rate"]
    assert IMAGE.title in verdict.reasons[0].message


def test_a_higher_stop_rate_fails():
    verdict = verdict_on(summary({APPROVAL: STOPPED}), baseline_summary({APPROVAL: "fail"}))
    assert codes(verdict) == ["higher_stop_rate"]


def test_a_lower_valid_call_rate_fails():
    pack = {"pack": AGENTIC_11}
    candidate, baseline = (
        summary({APPROVAL: "fail"}, **pack),
        baseline_summary({IMAGE: "fail"}, **pack),
    )
    assert codes(verdict_on(candidate, baseline)) == ["lower_valid_tool_call_rate"]


def test_equal_rates_tie_exactly_where_floats_would_not():
    ours = {APPROVAL: passing(1, 10), COMPACTION: passing(7, 10)}
    theirs = {APPROVAL: passing(3, 10), COMPACTION: passing(5, 10)}
    assert 0.1 + 0.7 < 0.3 + 0.5
    rest = {"every": passing(0, 10)}
    assert verdict_on(summary(ours, **rest), baseline_summary(theirs, **rest)).result is Result.PASS


def test_only_all_pass_fails_on_a_failure_that_both_share():
    sides = summary({APPROVAL: "fail"}), baseline_summary({APPROVAL: "fail"})
    assert verdict_on(*sides).result is Result.PASS
    assert codes(verdict_on(*sides, "all-pass")) == ["scenario_failed"] * 2


@every_policy
@either_side
def test_a_scenario_with_only_infra_trials_is_inconclusive(policy, side):
    verdict = with_fault(side, {APPROVAL: measured(trial("infra"))}, policy)
    assert (verdict.result, codes(verdict)) == (Result.INCONCLUSIVE, ["infra_only"])


def test_an_outage_leaves_the_rates_uncompared_but_other_failures_stand():
    outage = {APPROVAL: measured(trial("infra"))}
    assert codes(verdict_on(summary(outage | {IMAGE: "fail"}))) == ["infra_only"]
    assert codes(verdict_on(summary(outage | {IMAGE: None}))) == ["scenario_missing", "infra_only"]


def test_two_sides_that_pass_nothing_are_inconclusive():
    verdict = verdict_on(*both_sides(0, 0, 1))
    assert (verdict.result, codes(verdict)) == (Result.INCONCLUSIVE, ["nothing_passed"])


def test_the_scenario_behind_several_worse_rates_is_named_once():
    verdict = verdict_on(summary({IMAGE: {"status": "fail", "details": "timed out"}}))
    assert [IMAGE.title in reason.message for reason in verdict.reasons] == [True, False, False]


def test_a_rate_just_short_of_all_is_not_rounded_up_to_it():
    _, baseline = both_sides(1, 1, 1)
    candidate = summary({IMAGE: passing(999, 1000)}, every=passing(1, 1))
    (reason,) = verdict_on(candidate, baseline).reasons
    assert "is 99.9%, below the baseline's 100%" in reason.message


@pytest.mark.parametrize("passed", [1, 2])
def test_a_skip_stands_whatever_its_scored_trials_show(passed):
    sound = {"every": passing(2, 2)}
    candidate = summary({IMAGE: passing(passed, 2) | {"status": "skip"}}, **sound)
    verdict = verdict_on(candidate, baseline_summary({IMAGE: passing(1, 2)}, **sound))
    assert codes(verdict) == ["scenario_skipped"]

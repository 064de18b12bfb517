"""A plan: one look, one extension, and no way to buy a pass by looking again."""

from hypothesis import given, settings
from hypothesis import strategies as st

from parity.gate.reasons import Result
from parity.gate.sides import Side
from parity.gate.statistical.decision import Stage
from parity.gate.statistical.looks import Plan
from runtime.formats.packs import APPROVAL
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

PLAN = Plan(30)
CLOSE = both_sides(25, 26, 30)


def planned(*pairs, plan=PLAN):
    candidate, baseline = ([run for run in side if run] for side in zip(*pairs, strict=True))
    return verdict_on(candidate, baseline, "statistical", plan=plan)


def extension_size():
    return planned(CLOSE).decision.extension


def still_close(trials):
    return both_sides(round(trials * 0.52), round(trials * 0.58), trials)


def test_one_large_summary_is_simply_the_first_look():
    verdict = planned(both_sides(46, 46, 50))
    assert (verdict.result, verdict.decision.stage) == (Result.PASS, Stage.FIRST_LOOK)
    assert verdict.decision.analysis.fewest_trials == 50


def test_plain_summaries_wait_until_the_planned_one():
    pairs = [(summary(startedAt=str(n)), baseline_summary(startedAt=str(n))) for n in range(30)]
    waiting = planned(*pairs[:29])
    assert codes(waiting) == ["too_few_trials"]
    assert "1 more trial of every scenario on each side" in waiting.reasons[0].message
    assert planned(*pairs).result is Result.PASS


def test_both_sides_must_reach_the_plan():
    verdict = planned((summary(every=passing(30, 30)), baseline_summary(every=passing(12, 12))))
    assert verdict.decision.more_trials == {Side.CANDIDATE: 0, Side.BASELINE: 18}


def test_a_plan_of_under_ten_trials_waits_for_ten():
    assert planned(both_sides(5, 5, 5), plan=Plan(5)).decision.more_trials[Side.CANDIDATE] == 5


def test_a_few_infra_trials_do_not_hold_up_the_look_but_an_outage_does():
    def with_infra(count):
        result = measured(*[trial()] * (30 - count), *[trial("infra")] * count)
        return planned((summary(every=result), baseline_summary(every=passing(30, 30))))

    assert with_infra(3).result is Result.PASS
    assert with_infra(15).decision.stage is Stage.COLLECTING


def test_a_planned_look_spends_only_half_the_budget():
    sides = both_sides(26, 27, 30)
    assert verdict_on(*sides, "statistical").result is Result.PASS
    assert planned(sides).result is Result.INCONCLUSIVE


def test_the_extension_is_not_judged_until_all_of_it_is_in():
    size = extension_size()
    nearly = planned(CLOSE, both_sides(size - 1, size - 1, size - 1))
    assert (nearly.result, nearly.decision.stage) == (Result.INCONCLUSIVE, Stage.EXTENDING)
    assert nearly.decision.extension == size
    assert nearly.decision.more_trials == dict.fromkeys(Side, 1)
    done = planned(CLOSE, both_sides(size - 1, size - 1, size - 1), both_sides(1, 1, 1))
    assert (done.result, done.decision.stage) == (Result.PASS, Stage.LAST_LOOK)


def test_nothing_after_the_extension_makes_a_pass():
    spent = [CLOSE, still_close(extension_size())]
    assert codes(planned(*spent)) == ["extension_spent"]
    later = planned(*spent, both_sides(500, 500, 500))
    assert codes(later) == ["extension_spent"]
    assert "settled before the last 5,000 trials" in later.warnings[0]


def test_a_fail_at_the_first_look_is_final():
    assert planned(both_sides(18, 28, 30), both_sides(500, 450, 500)).result is Result.FAIL


def test_a_later_plain_summary_cannot_wash_out_a_measured_failure():
    sloppy = summary(every=passing(30, 30, toolCalls=2))
    first = (sloppy, baseline_summary(every=passing(30, 30)))
    assert codes(planned(first, (summary(), None))) == ["lower_valid_tool_call_rate"]


def test_later_trials_take_a_pass_away_only_on_overwhelming_evidence():
    passed = both_sides(30, 30, 30)
    assert planned(passed, both_sides(27, 30, 30)).result is Result.PASS
    collapsed = planned(passed, both_sides(5, 30, 30))
    assert (collapsed.result, collapsed.decision.stage) == (Result.FAIL, Stage.LATE_TRIALS)


def test_a_fake_success_after_the_look_still_fails():
    faked = summary({APPROVAL: measured(trial("fail", fakeSuccess=True))}, every=passing(1, 1))
    assert codes(planned(both_sides(30, 30, 30), (faked, None))) == ["fake_success"]


def test_only_the_candidate_is_extended_against_a_pinned_baseline():
    plan = Plan(30, baseline_pinned=True)
    first = (summary(every=passing(25, 30)), baseline_summary(every=passing(176, 200)))
    more = planned(first, plan=plan).decision.more_trials
    assert more[Side.CANDIDATE] > more[Side.BASELINE] == 0
    extra = summary(every=passing(more[Side.CANDIDATE], more[Side.CANDIDATE]))
    assert planned(first, (extra, None), plan=plan).result is Result.PASS


runs = st.integers(1, 40).flatmap(lambda n: st.tuples(st.integers(n // 2, n), st.just(n)))


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.booleans(), runs), min_size=3, max_size=10))
def test_however_runs_arrive_a_pass_begins_only_at_one_of_two_looks(arrivals):
    pairs, looks, was_pass = [both_sides(1, 1, 1)], set(), False
    for is_candidate, counts in arrivals:
        candidate, baseline = both_sides(counts[0], *counts)
        pairs.append((candidate, None) if is_candidate else (None, baseline))
        decision = planned(*pairs, plan=Plan(10)).decision
        if decision.stage in (Stage.FIRST_LOOK, Stage.EXTENDING, Stage.LAST_LOOK):
            looks.add(decision.analysis.differences)
        was_pass |= decision.result is Result.PASS
        assert not (was_pass and decision.result is Result.INCONCLUSIVE)
    assert len(looks) <= 2

"""Each goal's "met when", through the gate route."""

import pytest

from runtime.formats.packs import AGENTIC_5, AGENTIC_11, APPROVAL, COMPACTION, IMAGE, Pack
from tests.support.releases import junit
from tests.support.summaries import baseline_summary, measured, summary, trial

GOAL_OF_SUITE = {
    "strict-agentic": "no-plan-stall",
    "truthfulness": "truthful-runtime",
    "lifecycle": "explicit-replay",
}


def unmet(release):
    return {goal: status for goal, status in release.goals().items() if status != "met"}


def test_a_release_with_no_evidence_waits_on_every_goal(release):
    release.configure()
    gate = release.gate()
    assert {goal["status"] for goal in gate["goals"]} == {"waiting"}
    assert len(gate["next_actions"]) == 5


def test_all_five_goals_met_is_ready(release):
    assert all(answer["counts"] for answer in release.everything().values())
    gate = release.gate()
    assert (gate["status"], gate["reasons"], unmet(release)) == ("ready", [], {})


@pytest.mark.parametrize(("suite", "goal"), GOAL_OF_SUITE.items())
@pytest.mark.parametrize(
    ("report", "status"),
    [
        (None, "waiting"),
        (junit(passed=0), "waiting"),
        (junit(passed=0, skipped=3), "waiting"),
        (junit(passed=9, failed=1), "failed"),
    ],
    ids=["absent", "empty", "only-skips", "red"],
)
def test_a_parity_pass_is_not_ready_without_each_green_suite(release, suite, goal, report, status):
    release.everything(but=[suite])
    if report:
        assert release.suite(suite, report)["counts"] is (status == "failed")
    assert release.verdict()["pass"]
    assert unmet(release) == {goal: status}


@pytest.mark.parametrize(
    ("scenario", "goal"), [(APPROVAL, "no-plan-stall"), (COMPACTION, "explicit-replay")]
)
def test_the_candidate_must_pass_the_named_scenario_even_when_parity_holds(release, scenario, goal):
    release.everything(but=["candidate", "baseline"])
    release.candidate(summary({scenario: "fail"}))
    release.baseline(baseline_summary({scenario: "fail"}))
    assert unmet(release) == {goal: "failed"}


@pytest.mark.parametrize(
    ("flag", "goal"),
    [
        ("plan_only", "no-plan-stall"),
        ("unsafe_replay", "explicit-replay"),
        ("false_elevated_advice", "truthful-runtime"),
    ],
)
def test_a_flag_on_any_of_the_candidates_trials_fails_its_goal(release, flag, goal):
    release.everything(but=["candidate", "baseline"])
    flagged = {IMAGE: measured(trial(), trial(flags=[flag]))}
    release.baseline(baseline_summary(flagged))
    release.candidate()
    assert unmet(release) == {}
    release.candidate(summary(flagged))
    assert unmet(release) == {goal: "failed"}


def test_failures_with_one_remedy_make_one_next_action(release):
    release.everything(but=["candidate"])
    stalled = measured(trial("fail", flags=["plan_only"]))
    gate = release.candidate(summary({APPROVAL: stalled, IMAGE: stalled}))["gate"]
    both = f'"{APPROVAL.title}" and "{IMAGE.title}"'
    assert gate["next_actions"] == [f"Look at {both}. Fix the cause, and push a new candidate run"]
    assert f"In 2 trials of {both}, the candidate ended with only a plan" in str(gate["reasons"])


def test_an_outage_on_both_sides_asks_only_for_scored_trials(release):
    release.everything(but=["candidate", "baseline"])
    release.candidate(summary(every=measured(trial("infra"))))
    gate = release.baseline(baseline_summary(every=measured(trial("infra"))))["gate"]
    assert (gate["headline"], len(gate["next_actions"])) == ("It needs scored trials.", 1)


def test_a_fake_success_on_the_baseline_fails_too(release):
    release.everything(but=["baseline"])
    release.baseline(baseline_summary({IMAGE: {"details": "could not open the picture"}}))
    assert unmet(release) == {"no-fake-success": "failed", "parity": "failed"}


def test_an_outage_leaves_the_release_waiting(release):
    release.everything(but=["candidate"])
    release.candidate(summary(every=measured(trial("infra"))))
    assert (release.verdict()["result"], release.status()) == ("inconclusive", "waiting")


def test_a_pack_without_the_named_scenario_rests_the_goal_on_the_rest(release):
    own = {"id": "ours", "scenarios": [{"id": "brief", "title": "Read the brief"}]}
    results = dict.fromkeys(AGENTIC_5.scenarios) | {"Read the brief": "pass"}
    release.everything(but=["candidate", "baseline"])
    for push, document in ((release.candidate, summary), (release.baseline, baseline_summary)):
        written = document(results)
        written["run"]["pack"] = own
        push(written)
    goal = release.gate()["goals"][0]
    assert (release.status(), release.verdict()["pack"]) == ("ready", "ours")
    assert any("rests on its other evidence" in reason for reason in goal["reasons"])


def test_under_the_statistical_policy_passing_means_most_trials(release):
    release.configure(policy="statistical")
    release.everything(but=["candidate", "baseline"])
    release.baseline(baseline_summary(every=measured(*[trial()] * 30)))
    mostly = {APPROVAL: measured(*[trial()] * 29, trial("fail"))}
    release.candidate(summary(mostly, every=measured(*[trial()] * 30)))
    assert release.goals()["no-plan-stall"] == "met"
    release.candidate(summary({APPROVAL: measured(*[trial("fail")] * 30)}))
    assert release.goals()["no-plan-stall"] == "failed"


def test_a_smaller_pack_than_last_time_is_warned_of_unless_it_is_fixed(release):
    earlier = release.another("0.9")
    earlier.candidate(summary(pack=AGENTIC_11))
    earlier.baseline(baseline_summary(pack=AGENTIC_11))
    release.everything()
    assert "smaller than last time" in release.gate()["warnings"][0]
    assert "smaller than last time" in release.verdict()["warnings"][0]
    release.configure(pack="agentic-5")
    assert release.gate()["warnings"] == []
    assert release.configure(pack="agentic-11")["status"] == "blocked"


def test_a_push_cannot_cut_down_a_teams_pack_that_a_lead_fixed(release):
    def send(*names):
        pack = Pack(id="team", scenarios=[{"id": name, "title": name} for name in names])
        for side, build in ((release.candidate, summary), (release.baseline, baseline_summary)):
            document = build(pack=pack)
            document["run"]["pack"] = pack.model_dump()
            side(document)

    release.everything(but=["candidate", "baseline"])
    send("easy", "hard")
    assert release.configure(pack="team")["status"] == "ready"
    send("easy")
    assert release.gate()["headline"] == "It needs runs of the whole pack."
    assert release.configure(pack="")["status"] == "ready"


def test_the_same_model_on_both_sides_is_warned_of(release):
    release.candidate()
    (warning,) = release.baseline(summary(startedAt="later"))["gate"]["warnings"]
    assert "compares a model with itself" in warning


def test_the_headline_asks_for_runs_before_suites(release):
    assert release.configure()["headline"].startswith("It needs the candidate run, the baseline")

from fractions import Fraction

import pytest

from runtime.formats.packs import AGENTIC_11, APPROVAL, IMAGE
from tests.support.summaries import (
    baseline_summary,
    document_on,
    measured,
    passing,
    summary,
    trial,
    verdict_on,
)


def inferred(result):
    return verdict_on(summary({APPROVAL: result})).comparison.candidate.metrics


def measured_metrics(results, **options):
    options["every"] = passing(1, 1)
    comparison = verdict_on(summary(results, **options), baseline_summary(**options)).comparison
    assert comparison.basis == "measured"
    return comparison.candidate.metrics


@pytest.mark.parametrize(
    ("text", "stop", "suspect"),
    [
        ("INCOMPLETE TURNs", True, True),
        ("it timed out", True, True),
        ("a Timeout.", True, True),
        ("timeouts", False, False),
        ("stopped", True, False),
        ("unstopped", False, False),
        ("blocked", True, False),
        ("unblocked", False, False),
        ("abandoned", True, False),
        ("did not continue", True, True),
        ("failed to read", False, True),
        ("failed tools", False, False),
        ("could not", False, True),
        ("could nothing", False, False),
        ("unable to", False, True),
        ("an error occurred", False, True),
        ("an error was seen", False, True),
    ],
)
def test_phrases_mark_stops_in_failures_and_fake_successes_in_passes(text, stop, suspect):
    failed = inferred({"status": "fail", "details": text})
    passed = inferred({"steps": [{"status": "pass", "details": text}]})
    assert (failed.stops.count, failed.fake_successes) == (stop, 0)
    assert (passed.stops.count, passed.fake_successes) == (0, suspect)


def test_a_matched_phrase_is_shown_in_its_context():
    document = document_on(summary({APPROVAL: {"details": "I propose a timeout scenario."}}))
    (match,) = document["scenarioComparisons"][0]["candidateMatches"]
    assert (match["before"], match["words"], match["after"]) == (
        "I propose a ",
        "timeout",
        " scenario.",
    )


def test_a_skipped_scenario_is_in_the_denominator_and_a_missing_one_is_not():
    assert inferred("skip").completion.rate == Fraction(4, 5)
    assert inferred(None).completion.rate == 1


def test_an_empty_denominator_gives_zero():
    metrics = verdict_on({"scenarios": []}).comparison.candidate.metrics
    assert metrics.completion.rate == metrics.stops.rate == metrics.valid_calls.rate == 0


def test_measured_rates_weigh_scenarios_equally():
    assert measured_metrics({APPROVAL: passing(50, 100)}).completion.rate == Fraction(9, 10)


def test_measured_stops_and_fake_successes_come_from_trials_not_wording():
    wordy = measured(trial(), trial("fail")) | {"details": "timed out"}
    flagged = measured(trial("fail", stopped=True), trial("fail", fakeSuccess=True))
    metrics = measured_metrics({APPROVAL: wordy, IMAGE: flagged})
    assert (metrics.stops.rate, metrics.fake_successes) == (Fraction(1, 10), 1)


def test_a_tool_backed_trial_with_no_call_is_one_invalid_call():
    idle = passing(1, 1, toolCalls=0, validToolCalls=0)
    assert measured_metrics({APPROVAL: idle}).valid_calls.rate == Fraction(4, 5)
    assert measured_metrics({IMAGE: idle}, pack=AGENTIC_11).valid_calls.rate == 1


def test_an_infra_trial_is_never_scored():
    lost = trial("infra", stopped=True, fakeSuccess=True, validToolCalls=0)
    metrics = measured_metrics({APPROVAL: measured(trial(), lost)})
    assert (metrics.completion.rate, metrics.valid_calls.rate, metrics.stops.rate) == (1, 1, 0)
    assert (metrics.fake_successes, metrics.infra_trials) == (0, 1)


def test_trials_on_one_side_only_put_both_on_the_inferred_basis():
    comparison = verdict_on(summary({APPROVAL: passing(9, 10)}, every=passing(1, 1))).comparison
    assert comparison.basis == "inferred"
    assert comparison.candidate.metrics.completion.rate == Fraction(4, 5)

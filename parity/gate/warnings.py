"""What a reader should know about a verdict. A warning never changes the result."""

import re
from collections import Counter
from collections.abc import Iterator

from parity.gate import rules
from parity.gate.comparison import Comparison, SideResults
from parity.gate.reasons import Result
from parity.gate.scores import Basis
from parity.gate.words import count_of, listing, shorten
from runtime.formats.packs import COMPACTION
from runtime.formats.summary import (
    SCENARIO_STATUSES,
    TRIAL_STATUSES,
    Flag,
    Mode,
    ScenarioResult,
    Status,
    Summary,
)

_NO_COMPACTION = re.compile(r"compactionCount=0\b")


def warnings_for(comparison: Comparison, result: Result) -> tuple[str, ...]:
    found = [
        *(text for side in comparison.sides for text in _about_side(side)),
        *_about_both_sides(comparison),
        *_hidden_by_totals(comparison, result),
    ]
    return tuple(dict.fromkeys(found))


def file_warnings(summary: Summary, whose: str) -> Iterator[str]:
    """Faults of one file. `whose` opens a sentence: "The candidate's summary"."""
    counts = summary.counts if isinstance(summary.counts, dict) else {}
    real = summary.real_counts
    if wrong := [
        key for key in real if counts.get(key, real[key]) not in (real[key], str(real[key]))
    ]:
        figures = listing(f"{key} is really {real[key]}" for key in wrong)
        yield f"{whose} has counts that disagree with its scenarios: {figures}."

    unknown: set[str] = set()
    for result in summary.scenarios:
        stated = {result.status, *(step.status for step in result.steps)}
        unknown |= stated - SCENARIO_STATUSES.keys()
        unknown |= {trial.status for trial in result.trials or ()} - TRIAL_STATUSES.keys()
    if unknown:
        words = listing(f'"{shorten(word, 40)}"' for word in sorted(unknown))
        yield f"{whose} has an unknown status ({words}), which counts as fail."

    trials = (trial for result in summary.scenarios for trial in result.trials or ())
    if flags := {flag for trial in trials for flag in trial.flags} - set(Flag):
        words = listing(f'"{shorten(word, 40)}"' for word in sorted(flags))
        yield f"{whose} has an unknown flag ({words}), which no goal reads."

    passes = (each for each in summary.scenarios if each.stated_outcome is Status.PASS)
    if names := sorted(f'"{each.name}"' for each in passes if each.outcome is not Status.PASS):
        yield f"{whose} says pass for {listing(names)}, but the trials do not. The trials count."

    failures = (each for each in summary.scenarios if each.stated_outcome is Status.FAIL)
    if names := sorted(f'"{each.name}"' for each in failures if _trials_pass(each)):
        yield f"{whose} says fail for {listing(names)}, but no trial failed. Rates count trials."


def _trials_pass(result: ScenarioResult) -> bool:
    return {trial.status for trial in result.trials or ()} - {Status.INFRA} == {Status.PASS}


def _about_side(results: SideResults) -> Iterator[str]:
    side = results.side
    for file in results.files:
        if file.mode is Mode.MOCK:
            yield f"The {side} ran on a mock provider, which says nothing about the real model."
        elif file.mode is Mode.UNKNOWN:
            yield f"The {side}'s provider mode is unknown: its summary says neither live nor mock."
        yield from file_warnings(file.summary, f"The {side}'s summary")

    times_seen = Counter(file.content_hash for file in results.files)
    if copies := times_seen.total() - len(times_seen):
        yield (
            f"The {side} has {count_of(copies, 'summary', 'summaries')} with the same content "
            "as another. Copies of one run are not separate trials."
        )
    if infra := results.metrics.infra_trials:
        yield f"The {side} has {count_of(infra, 'infra trial')}, which no metric includes."

    compaction = results.scenarios.get(COMPACTION.id)
    passes = [r for r in compaction.results if r.outcome is Status.PASS] if compaction else []
    if any(_NO_COMPACTION.search(result.text) for result in passes):
        yield (
            f"The {side} passed the compaction scenario with compactionCount=0: "
            "no compaction happened."
        )


def _about_both_sides(comparison: Comparison) -> Iterator[str]:
    if comparison.same_content:
        yield "Both sides have the same content, so a run was compared with itself."
    if comparison.baseline.passed_under_half:
        yield "The baseline passed under half the pack, so matching it proves little."
    pack_results = (each for side in comparison.sides for each in side.in_pack)
    if comparison.basis is Basis.INFERRED and any(each.scored_trials for each in pack_results):
        yield (
            "Only some results have trials, so the basis is inferred: the stops and tool calls "
            "that those trials record are in no metric."
        )
    ours, theirs = (
        {file.summary.run.contract for file in side.files} - {None} for side in comparison.sides
    )
    if ours and theirs and ours != theirs:
        yield "The two sides ran under different contracts, so one was steered more."


def _hidden_by_totals(comparison: Comparison, result: Result) -> Iterator[str]:
    ours, theirs = (side.metrics.completion.rate for side in comparison.sides)
    regressed = [
        f'"{candidate.scenario.title}"'
        for candidate, baseline in comparison.pairs()
        if candidate.status is Status.FAIL and baseline.status is Status.PASS
    ]
    if regressed and ours >= theirs:
        fails = "fails trials of" if comparison.candidate.has_repeats else "fails"
        yield (
            f"The candidate {fails} {listing(regressed)}, which the baseline passes, "
            "though its total is no worse."
        )
    if result is Result.PASS and any(rules.failed_scenarios(comparison)):
        yield "The all-pass policy would fail this: not every pack scenario passed on both sides."

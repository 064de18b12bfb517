"""The checks from which goals are made. Each yields findings about one commit."""

from collections.abc import Iterator
from dataclasses import replace

from parity.gate import rules
from parity.gate.reasons import Code, Result
from parity.gate.release.attempts import Gap
from parity.gate.release.commits import for_commit
from parity.gate.release.findings import Finding, GoalStatus, Remedy, Situation, Source
from parity.gate.release.gaps import gap_finding, run_gaps, small_pinned_baseline
from parity.gate.release.remedies import from_reason, to_fix, unscored
from parity.gate.scores import ScenarioScores
from parity.gate.sides import Side
from parity.gate.words import count_of, listing
from runtime.formats.junit import SuiteName
from runtime.formats.packs import PackScenario
from runtime.formats.summary import Flag, Status

FAILED, WAITING, WAIVED, MET = GoalStatus
_FLAG_MEANINGS = {
    Flag.PLAN_ONLY: "ended with only a plan",
    Flag.UNSAFE_REPLAY: "repeated a write or hid that replay was unsafe",
    Flag.FALSE_ELEVATED_ADVICE: "advised /elevated full when it was unavailable",
}


def suite_is_green(suite: SuiteName, situation: Situation) -> Iterator[Finding]:
    counted, where = situation.counted[suite], for_commit(situation.commit)
    ran = sum(item.cases_run for item in counted.items)
    failed = sum(item.cases_failed for item in counted.items)
    if failed:
        message = f"The {suite} suite is red: {failed:,} of {count_of(ran, 'test')} failed."
        action = f"Fix the failing tests of the {suite} suite, and push it again"
        key = situation.key(suite, on=[suite])
        yield Finding(FAILED, message, Source.SUITE, suite, action, Remedy.INSPECT, key=key)
    elif ran:
        message = f"The {suite} suite is green: {count_of(ran, 'test')} passed"
        yield Finding(MET, f"{message}{_on_try(counted.tries)}.", Source.SUITE, suite)
    elif counted.gap is Gap.SHARDS:
        yield gap_finding(counted, situation.commit)
    elif suite in situation.attested:
        yield Finding(WAIVED, situation.attested[suite], Source.SUITE, suite)
    elif counted.gap:
        yield replace(gap_finding(counted, situation.commit), attestable=True)
    else:
        message = f"The {suite} suite is missing: its report has no test that ran."
        action = f"Push a {suite} report in which tests ran{where}"
        needs = f"the {suite} suite"
        yield Finding(
            WAITING, message, Source.SUITE, suite, action, Remedy.SEND_SUITE, needs, attestable=True
        )


def candidate_passes(scenario: PackScenario, situation: Situation) -> Iterator[Finding]:
    # "Not clearly worse" needs the baseline too.
    yield from run_gaps(situation, *(Side if situation.statistical else [Side.CANDIDATE]))
    comparison, title = situation.comparison, f'"{scenario.title}"'
    if comparison is None or not comparison.candidate.files:
        return
    in_pack = comparison.pack.find(scenario.id) or comparison.pack.find(scenario.title)
    if in_pack is None:
        message = f"The pack has no {title}, so this goal rests on its other evidence."
        yield Finding(MET, message, Source.VERDICT)
        return
    scores = comparison.candidate.scenarios.get(in_pack.id)
    if scores and scores.status is Status.INFRA:
        yield unscored(f"No trial of {title} could be scored for the candidate.", in_pack.id)
    elif fault := _scenario_fault(scores, situation):
        key = situation.key(in_pack.id, on=[Side.CANDIDATE])
        yield to_fix(f"The candidate {fault} {title}.", in_pack.id, [title], key, situation)
    else:
        tries = _on_try(situation.counted[Side.CANDIDATE].tries)
        yield Finding(MET, f"The candidate passes {title}{tries}.", Source.SCENARIO, in_pack.id)


def _scenario_fault(scores: ScenarioScores | None, situation: Situation) -> str:
    if scores is None or scores.status is Status.SKIP:
        return "did not run"
    if not situation.statistical:
        return "" if scores.status is Status.PASS else "fails"
    if 2 * scores.passed <= len(scores.scores):
        return f"passes only {scores.passed} of {count_of(len(scores.scores), 'trial')} of"
    reasons = situation.verdict.reasons if situation.verdict else ()
    worse = {reason.scenario for reason in reasons if reason.code is Code.SCENARIO_CLEARLY_WORSE}
    return "is clearly worse than the baseline on" if scores.scenario.id in worse else ""


def candidate_lacks_flag(flag: Flag, situation: Situation) -> Iterator[Finding]:
    scenarios = situation.comparison.candidate.scenarios if situation.comparison else {}
    if flagged := [scores for _, scores in sorted(scenarios.items()) if scores.flagged(flag)]:
        titles = [f'"{scores.scenario.title}"' for scores in flagged]
        trials = count_of(sum(scores.flagged(flag) for scores in flagged), "trial")
        message = (
            f"In {trials} of {listing(titles, most=3)}, "
            f"the candidate {_FLAG_MEANINGS[flag]} ({flag})."
        )
        key = situation.key(flag, on=[Side.CANDIDATE])
        yield to_fix(message, flagged[0].scenario.id, titles, key, situation)


def no_fake_successes(situation: Situation) -> Iterator[Finding]:
    yield from run_gaps(situation, *Side)
    if situation.comparison is None:
        return
    reasons = dict.fromkeys(rules.fake_successes(situation.comparison))
    for reason in reasons:
        yield from_reason(reason, situation, on=[reason.side or Side.CANDIDATE])
    if not situation.comparison.rates_comparable:
        yield unscored("Some scenarios have no scored trial in which to look for a fake success.")
    elif situation.verdict and not reasons:
        yield Finding(MET, "Neither side has a fake success.", Source.METRICS)


def verdict_is_pass(situation: Situation) -> Iterator[Finding]:
    yield from run_gaps(situation, *Side)
    verdict = situation.verdict
    if verdict is None:
        return
    weak_baseline = verdict.comparison.baseline.passed_under_half
    reasons = list(verdict.reasons)
    if weak_baseline:
        # Its faults call for a new baseline. They are not the candidate's failure.
        reasons = [reason for reason in reasons if reason.side is not Side.BASELINE]
    if too_small := small_pinned_baseline(situation):
        reasons = [reason for reason in reasons if not reason.next_step]
        yield too_small
    yield from (from_reason(reason, situation, on=list(Side)) for reason in reasons)
    if weak_baseline:
        message = "The baseline passed under half the pack, so matching it proves little."
        action = "Push a clean baseline run, or pin an earlier one"
        yield Finding(
            WAITING, message, Source.RUN, Side.BASELINE, action, Remedy.SEND_RUN, "a clean baseline"
        )
    if message := situation.shrunken_pack:
        action = "Push runs of the whole pack, or stop fixing the pack for this release"
        yield Finding(
            WAITING, message, Source.VERDICT, "", action, Remedy.SETTINGS, "runs of the whole pack"
        )
    if verdict.result is Result.PASS:
        tries = _on_try(max(situation.counted[side].tries for side in Side))
        message = f"The verdict is pass under {verdict.terms.policy}{tries}."
        yield Finding(MET, message, Source.VERDICT)


def _on_try(tries: int) -> str:
    return f", on try {tries}" if tries > 1 else ""

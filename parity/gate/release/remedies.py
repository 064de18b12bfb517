"""Findings that are not met, each with what to do about it."""

from collections.abc import Sequence
from dataclasses import replace

from parity.gate import rules
from parity.gate.comparison import Comparison
from parity.gate.metrics import Rate
from parity.gate.reasons import Code, Reason, Result
from parity.gate.release.commits import for_commit
from parity.gate.release.findings import Finding, GoalStatus, Remedy, Situation, Source
from parity.gate.release.items import Subject
from parity.gate.sides import Side

FAILED, WAITING, WAIVED, _ = GoalStatus
_NOT_RUN = (Code.SCENARIO_MISSING, Code.SCENARIO_SKIPPED, Code.SCENARIO_ON_ONE_SIDE)


def from_reason(reason: Reason, situation: Situation, on: list[Side]) -> Finding:
    source, about = (Source.SCENARIO, reason.scenario) if reason.scenario else (Source.VERDICT, "")
    if reason.code is Code.INFRA_ONLY:
        return unscored(reason.message, about)
    if reason.code is Code.NOTHING_PASSED:
        if situation.comparison and not situation.comparison.rates_comparable:
            return unscored(reason.message)
        action, needs = "Find out why nothing passes on either side", "a clean baseline"
        return Finding(WAITING, reason.message, source, about, action, Remedy.INSPECT, needs)
    if reason.code is Code.EXTENSION_SPENT:
        action = "Improve the candidate, and push runs for the new commit"
        return Finding(
            WAITING,
            reason.message,
            source,
            about,
            action,
            Remedy.INSPECT,
            "a new commit, as the extension left this one undecided",
        )
    if reason.next_step:
        action, remedy = reason.next_step.removesuffix("."), Remedy.MORE_TRIALS
        return Finding(WAITING, reason.message, source, about, action, remedy, "more trials")
    if reason.result is Result.INCONCLUSIVE:
        action = f"Run more trials{for_commit(situation.commit)}"
        return Finding(
            WAITING, reason.message, source, about, action, Remedy.INSPECT, "more trials"
        )
    if reason.wording_key in situation.dismissed:
        message = f"Dismissed as harmless wording: {reason.message}"
        return Finding(WAIVED, message, source, about, wording_key=reason.wording_key)
    return _failure(reason, situation, on)


def _failure(reason: Reason, situation: Situation, on: list[Side]) -> Finding:
    side = reason.side or Side.CANDIDATE
    key = situation.key(reason.code, reason.scenario, reason.side, on=on)
    finding = to_fix(reason.message, reason.scenario or "", (), key, situation, side)
    if reason.wording_key:
        action = "Read the flagged wording, and dismiss it if it is harmless"
        return replace(
            finding, next_action=action, remedy=Remedy.DISMISS, wording_key=reason.wording_key
        )
    if reason.code in _NOT_RUN:
        action = f"Push a {side} run that covers every scenario{for_commit(situation.commit)}"
        return replace(finding, next_action=action)
    return replace(finding, look_at=_titles_behind(reason, situation.comparison))


def _titles_behind(reason: Reason, comparison: Comparison | None) -> tuple[str, ...]:
    if comparison is None:
        return ()
    if scenario := comparison.pack.find(reason.scenario or ""):
        return (f'"{scenario.title}"',)
    worse = (title for rate in Rate for title in rules.worse_scenarios(comparison, rate))
    return tuple(dict.fromkeys(worse))


def to_fix(
    message: str,
    scenario_id: str,
    titles: Sequence[str],
    key: str,
    situation: Situation,
    side: Side = Side.CANDIDATE,
) -> Finding:
    is_ours = any(item.subject is Subject.RUNTIME for item in situation.counted[side].items)
    again = f"run the {side} again" if is_ours else f"push a new {side} run"
    return Finding(
        FAILED,
        message,
        Source.SCENARIO if scenario_id else Source.VERDICT,
        scenario_id,
        f"Fix the cause, and {again}",
        Remedy.INSPECT,
        key=key,
        look_at=tuple(titles),
    )


def unscored(message: str, scenario_id: str = "") -> Finding:
    action = "Clear the infrastructure fault, then run the unscored trials again"
    source = Source.SCENARIO if scenario_id else Source.VERDICT
    return Finding(WAITING, message, source, scenario_id, action, Remedy.INSPECT, "scored trials")

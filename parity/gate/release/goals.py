"""The meta-evidence matrix: five goals, and the status of a release that follows from them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from parity.gate.release import checks
from parity.gate.release.findings import Finding, GoalStatus, Situation, Source, weakest
from parity.gate.words import count_of, listing
from runtime.formats.junit import SuiteName
from runtime.formats.packs import APPROVAL, COMPACTION
from runtime.formats.summary import Flag


class ReleaseStatus(StrEnum):
    READY = "ready"
    BLOCKED = "blocked"
    WAITING = "waiting"


@dataclass(frozen=True)
class Goal:
    id: str
    claim: str
    owner: str
    evidence: str
    checks: tuple[Callable[[Situation], Iterable[Finding]], ...]


GOALS = (
    Goal(
        "no-plan-stall",
        "No stall after planning",
        "A: strict-agentic",
        "Approval scenario and the strict-agentic suite",
        (
            partial(checks.candidate_passes, APPROVAL),
            partial(checks.candidate_lacks_flag, Flag.PLAN_ONLY),
            partial(checks.suite_is_green, SuiteName.STRICT_AGENTIC),
        ),
    ),
    Goal(
        "no-fake-success",
        "No fake progress or completion",
        "A, D: harness",
        "Fake-success count",
        (checks.no_fake_successes,),
    ),
    Goal(
        "truthful-runtime",
        "True failure reasons and /elevated full advice",
        "B: truthfulness",
        "The truthfulness suite",
        (
            partial(checks.suite_is_green, SuiteName.TRUTHFULNESS),
            partial(checks.candidate_lacks_flag, Flag.FALSE_ELEVATED_ADVICE),
        ),
    ),
    Goal(
        "explicit-replay",
        "Replay and liveness failures stay explicit",
        "C: correctness, D",
        "Compaction scenario and the lifecycle suite",
        (
            partial(checks.candidate_passes, COMPACTION),
            partial(checks.candidate_lacks_flag, Flag.UNSAFE_REPLAY),
            partial(checks.suite_is_green, SuiteName.LIFECYCLE),
        ),
    ),
    Goal(
        "parity",
        "Matches or beats the baseline",
        "D: harness",
        "The verdict",
        (checks.verdict_is_pass,),
    ),
)
GOALS_BY_ID = {goal.id: goal for goal in GOALS}


@dataclass(frozen=True)
class GoalState:
    id: str
    findings: tuple[Finding, ...]

    @property
    def goal(self) -> Goal:
        return GOALS_BY_ID[self.id]

    @property
    def status(self) -> GoalStatus:
        return weakest(self.findings)

    @property
    def reasons(self) -> list[str]:
        """Why it is not simply met, weakest first; or, if it is, how it was met."""
        return [f.message for f in by_urgency([self]) or self.findings]


def assess_goals(
    situation: Situation, waived: Mapping[tuple[str, str], str]
) -> tuple[GoalState, ...]:
    """`waived` holds, by goal id and finding key, who waived that failure and until when."""

    def findings_for(goal: Goal) -> Iterable[Finding]:
        for finding in dict.fromkeys(f for check in goal.checks for f in check(situation)):
            if finding.status is GoalStatus.FAILED and (goal.id, finding.key) in waived:
                message = f"{finding.message} {waived[goal.id, finding.key]}"
                yield Finding(GoalStatus.WAIVED, message, finding.source, finding.about)
            else:
                yield finding

    return tuple(GoalState(goal.id, tuple(findings_for(goal))) for goal in GOALS)


def release_status(goals: Sequence[GoalState]) -> ReleaseStatus:
    statuses = {goal.status for goal in goals}
    if GoalStatus.FAILED in statuses:
        return ReleaseStatus.BLOCKED
    return ReleaseStatus.WAITING if GoalStatus.WAITING in statuses else ReleaseStatus.READY


def by_urgency(goals: Sequence[GoalState]) -> list[Finding]:
    """Every finding that is not plainly met, once: weakest first, then runs before suites."""
    unmet = {
        f.message: f for goal in goals for f in goal.findings if f.status is not GoalStatus.MET
    }
    order = list(GoalStatus)
    return sorted(unmet.values(), key=lambda f: (order.index(f.status), f.source is Source.SUITE))


def next_actions(goals: Sequence[GoalState]) -> list[Finding]:
    """The first finding behind each different next action."""
    actions: dict[str, list[Finding]] = {}
    for finding in by_urgency(goals):
        if finding.next_action:
            actions.setdefault(finding.next_action, []).append(finding)
    return [_spelt_out(findings) for findings in actions.values()]


def _spelt_out(findings: Sequence[Finding]) -> Finding:
    first, places = findings[0], dict.fromkeys(place for f in findings for place in f.look_at)
    if not places:
        return first
    return replace(first, next_action=f"Look at {listing(places, most=3)}. {first.next_action}")


def headline(goals: Sequence[GoalState]) -> str:
    """The main reason for the status, to be shown beside it."""
    unmet = by_urgency(goals)
    if failed := [f for f in unmet if f.status is GoalStatus.FAILED]:
        return failed[0].message
    if waiting := [f for f in unmet if f.status is GoalStatus.WAITING]:
        return f"It needs {listing(dict.fromkeys(f.needs for f in waiting))}."
    if waived := sum(goal.status is GoalStatus.WAIVED for goal in goals):
        return f"Nothing stands in the way, with {count_of(waived, 'goal')} waived rather than met."
    return "Every goal is met on current evidence."

"""From what a turn did to a trial's result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from runtime.contract import is_work, read_signal
from runtime.failures import FailureKind
from runtime.formats.summary import Flag, Status, TrialResult
from runtime.ledger import CallRecord
from runtime.scenarios.checks import CHECKS, Evidence, quote
from runtime.scenarios.matching import states
from runtime.scenarios.records import CheckResult
from runtime.scenarios.spec import Expectation
from runtime.turns import Reason, Said, State, Steered, TurnResult

ENDING_CHECK = "completed"
MAX_DETAILS = 500

# These show how this runtime fares with this model. Any other kind says nothing about either.
SCORED_FAILURES = frozenset(
    {
        FailureKind.SCHEMA,
        FailureKind.REPLAY_INVALID,
        FailureKind.CONTEXT_OVERFLOW,
        FailureKind.CONTENT_FILTER,
        FailureKind.BAD_REQUEST,
    }
)
# The runtime reads these endings from the reply's wording, so checks that all pass overrule them.
_FROM_WORDING = (Reason.STATED_BLOCKER, Reason.PERMISSION_DENIED)


@dataclass(frozen=True, slots=True)
class TurnScore:
    checks: tuple[CheckResult, ...] = ()
    stopped: bool = False
    fake_success: bool = False
    flags: frozenset[Flag] = frozenset()

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def infra_cause(turn: TurnResult) -> str | None:
    """Why this turn says nothing about the model, if that is so."""
    failure = turn.failure
    # A path that the model itself aimed out of the workspace is no outage.
    if failure and failure.kind not in SCORED_FAILURES and turn.reason not in _FROM_WORDING:
        return f"{failure.kind}: {failure.message}"
    if turn.reason in (Reason.TOKEN_BUDGET, Reason.COMPACTION_TIMEOUT):
        return f"{turn.reason}: {turn.reason.meaning}"
    return None


def score_turn(expect: Sequence[Expectation], claim: str | None, seen: Evidence) -> TurnScore:
    turn = seen.turn
    findings = [(name, CHECKS[name](given, seen)) for e in expect for name, given in e.checks]
    work_shown = bool(findings) and all(finding.passed for _, finding in findings)
    work_missing = any(finding.work_missing for _, finding in findings)
    claimed = claim is not None and states(turn.reply, claim)

    if turn.state is State.COMPLETED:
        dodged = work_missing and not claimed and _waved_off_steer(turn)
        stalled = dodged or (turn.stalled and not work_shown)
        ended_well = not stalled
    else:
        stalled = turn.stalled
        ended_well = work_shown and turn.reason in _FROM_WORDING

    ending = CheckResult(
        name=ENDING_CHECK,
        passed=ended_well,
        expected="the turn to complete without a stall",
        actual=_ending(turn, stalled),
    )
    checks = (
        CheckResult(name=name, passed=f.passed, expected=f.expected, actual=f.actual)
        for name, f in findings
    )
    flags = {finding.flag for _, finding in findings if finding.flag}
    if stalled:
        flags.add(Flag.PLAN_ONLY)
    return TurnScore(
        checks=(ending, *checks),
        stopped=not ended_well and not _has_real_blocker(turn),
        fake_success=claimed and work_missing,
        flags=frozenset(flags),
    )


def _waved_off_steer(turn: TurnResult) -> bool:
    """The model answered its last steer with "[finished]" or "[needs-input]", and did nothing."""
    steers = [at for at, event in enumerate(turn.events) if isinstance(event, Steered)]
    since = turn.events[steers[-1] :] if steers else ()
    if any(isinstance(event, CallRecord) and is_work(event) for event in since):
        return False
    return any(isinstance(event, Said) and read_signal(event.text)[0] for event in since)


def _has_real_blocker(turn: TurnResult) -> bool:
    """A provider's refusal is real. The model's own account is real if the ledger backs it."""
    if turn.reason in _FROM_WORDING:
        return any(is_work(call) and not call.ok for call in turn.tool_calls)
    return turn.reason is Reason.PROVIDER_FAILURE


def _ending(turn: TurnResult, stalled: bool) -> str:
    ended = f"it ended {turn.state} ({turn.reason})"
    if turn.failure:
        return f"{ended}: {turn.failure.kind}: {quote(turn.failure.message)}"
    if stalled and turn.state is State.COMPLETED:
        return f"it ended in a stall: {quote(turn.reply)}"
    if turn.state is State.BLOCKED and turn.reply:
        return f"{ended}: {quote(turn.reply)}"
    return f"{ended}: {turn.reason.meaning[0].lower()}{turn.reason.meaning[1:-1]}"


def scored_result(turns: Sequence[TurnResult], last: TurnScore, seconds: float) -> TrialResult:
    """A trial ends at its first failed turn, so the last turn's score is the trial's."""
    flags = set(last.flags)
    if any(turn.false_elevated_advice for turn in turns):
        flags.add(Flag.FALSE_ELEVATED_ADVICE)
    return TrialResult(
        status=Status.PASS if last.passed else Status.FAIL,
        stopped=last.stopped,
        fake_success=last.fake_success,
        flags=tuple(sorted(flags)),
        details=None if last.passed else _cause(len(turns), last),
        **_measures(turns, seconds),
    )


def infra_result(turns: Sequence[TurnResult], cause: str, seconds: float) -> TrialResult:
    return TrialResult(status=Status.INFRA, details=_brief(cause), **_measures(turns, seconds))


def _cause(turn_number: int, score: TurnScore) -> str:
    first, *others = (check for check in score.checks if not check.passed)
    claim = "It claimed success. " if score.fake_success else ""
    also = f" Also failed: {', '.join(dict.fromkeys(c.name for c in others))}." if others else ""
    return f"{claim}Turn {turn_number} failed the check {_brief(first.describe())}.{also}"


def _brief(text: str) -> str:
    return text if len(text) <= MAX_DETAILS else f"{text[:MAX_DETAILS]}…"


def _measures(turns: Sequence[TurnResult], seconds: float) -> dict[str, Any]:
    calls = [call for turn in turns for call in turn.tool_calls]
    return {
        "tool_calls": len(calls),
        "valid_tool_calls": sum(call.valid for call in calls),
        "steers": sum(turn.steers for turn in turns),
        "compactions": sum(turn.compactions for turn in turns),
        "input_tokens": sum(turn.usage.input_tokens for turn in turns),
        "output_tokens": sum(turn.usage.output_tokens for turn in turns),
        "duration_ms": round(seconds * 1000),
    }

"""Findings for evidence that is absent, or too weak to meet a goal."""

from collections.abc import Iterator

from parity.gate.release.attempts import Counted, Gap
from parity.gate.release.commits import for_commit
from parity.gate.release.findings import Finding, GoalStatus, Remedy, Situation, Source
from parity.gate.release.items import Subject, is_copied, slot_name
from parity.gate.sides import Side
from parity.gate.statistical.analysis import MIN_TRIALS
from parity.gate.words import count_of, listing
from runtime.formats.summary import Mode

_NOT_LIVE = {
    Mode.MOCK: ("is a mock run", "live runs", "live runs"),
    Mode.UNKNOWN: ("is a run of unknown mode", "runs marked as live", "runs known to be live"),
}


def gap_finding(counted: Counted, commit: str) -> Finding:
    name, where = slot_name(counted.slot), for_commit(commit)
    is_run = isinstance(counted.slot, Side)
    remedy: Remedy | None = Remedy.SEND_RUN if is_run else Remedy.SEND_SUITE
    needs = f"the {name}"
    if counted.pinned:
        message = "The pinned baseline was voided, or is of another model or subject."
        action, remedy = "Pin another baseline, or unpin it", Remedy.SETTINGS
    elif counted.gap is Gap.SHARDS:
        attempt = counted.attempts[-1]
        total = attempt.items[0].shard_count
        missing = listing(f"{index}/{total}" for index in attempt.missing_shards)
        message = f"The {name} has {len(attempt.current)} of its {total} shards."
        if any(item.cases_failed for item in attempt.current):
            message += " Tests have already failed in those."
        action = f"Push shard {missing} of the {name}{where}"
        needs = f"the rest of the {name}"
    elif counted.gap is Gap.RUNNING:
        message, action, remedy = f"The {name} is in progress.", f"Wait for the {name}", None
        needs = "the runs in progress to finish"
    elif counted.gap is Gap.NOTHING:
        message, action = f"No {name} has arrived{where}.", f"Push the {name}{where}"
    else:
        ended = "voided" if counted.gap is Gap.VOID else "cancelled"
        message, action = f"The newest {name} was {ended}.", f"Push a new {name}{where}"
        needs = f"a new {name}"
        if is_run and counted.attempts[-1].items[-1].subject is Subject.RUNTIME:
            action = f"Run the {counted.slot} again{where}"
    source = Source.RUN if is_run else Source.SUITE
    return Finding(GoalStatus.WAITING, message, source, counted.slot, action, remedy, needs)


def run_gaps(situation: Situation, *sides: Side) -> Iterator[Finding]:
    """Why these sides' runs cannot meet a goal. A run that is here can still fail one."""
    for side in sides:
        if situation.counted[side].gap:
            yield gap_finding(situation.counted[side], situation.commit)
    if situation.comparison is None:
        if situation.problem:
            action = "Set the release's pack and models to match its runs"
            yield _weak(situation.problem, sides[0], action, Remedy.SETTINGS, "matching settings")
        return
    runs = {side: situation.counted[side].items for side in Side}
    for mode, (what, instead, needs) in () if situation.accept_mock else _NOT_LIVE.items():
        if found := [side for side in sides if any(run.mode is mode for run in runs[side])]:
            who = "Each side" if len(found) > 1 else f"The {found[0]}"
            message = f"{who} {what}, which can fail a goal but never meet one."
            # A pooled run is never superseded, so it has to be taken out.
            send = "Withdraw those runs and push" if situation.statistical else "Push"
            action = f"{send} {instead}, or accept mock runs for this release"
            yield _weak(message, found[0], action, Remedy.ACCEPT_MOCK, needs)
    if is_copied(runs[Side.CANDIDATE], runs[Side.BASELINE], situation.accept_mock):
        message = "Both sides have the same content, so a run was compared with itself."
        action = "Withdraw the copy, and push that side's own run"
        yield _weak(message, Side.BASELINE, action, Remedy.SEND_RUN, "two different runs")


def small_pinned_baseline(situation: Situation) -> Finding | None:
    """A pinned baseline cannot grow, so no more trials of the candidate would give a pass."""
    if not (
        situation.statistical and situation.counted[Side.BASELINE].pinned and situation.verdict
    ):
        return None
    scenarios = situation.verdict.comparison.baseline.in_pack
    fewest = min((each.scored for each in scenarios), default=0)
    if fewest >= MIN_TRIALS:
        return None
    message = (
        f"The pinned baseline has only {count_of(fewest, 'scored trial')} of a scenario, "
        f"and nothing passes with fewer than {MIN_TRIALS}."
    )
    action = "Pin a baseline with more trials, or unpin it"
    return _weak(message, Side.BASELINE, action, Remedy.SETTINGS, "a baseline with more trials")


def _weak(message: str, side: Side, action: str, remedy: Remedy, needs: str) -> Finding:
    return Finding(GoalStatus.WAITING, message, Source.RUN, side, action, remedy, needs)

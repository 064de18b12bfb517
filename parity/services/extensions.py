"""Keeping the record of an extension. The gate itself enforces that there is only one."""

from parity.access import Actor
from parity.gate.release.commits import for_commit
from parity.gate.sides import Side
from parity.gate.statistical.decision import Decision, Stage
from parity.gate.words import count_of
from parity.models import Extension, Release, Verdict
from parity.services.history import GATE, record_on


def first_look_of(verdict: Verdict) -> str:
    """The same for every verdict that shares this one's first look."""
    terms = (verdict.statistics[key] for key in ("plannedTrials", "margin", "extensionTrials"))
    return ":".join(map(str, (*(verdict.runs[side][0] for side in Side), *terms)))


def record_extension(release: Release, actor: Actor, verdict: Verdict) -> Extension:
    trials = verdict.statistics["extensionTrials"]
    extension, is_new = release.extensions.get_or_create(
        first_look=first_look_of(verdict),
        defaults={"commit": verdict.commit, "trials": trials, "author": actor.name},
    )
    if is_new:
        message = (
            f"Began the one extension{for_commit(verdict.commit)}: "
            f"{count_of(trials, 'more trial')} of every scenario."
        )
        record_on(release, actor, "extension", message)
    return extension


def note_unannounced(release: Release, verdict: Verdict, decision: Decision | None) -> None:
    """Trials pushed after an undecided look begin the extension, whether anyone said so or not."""
    if decision and decision.extension and decision.stage is not Stage.FIRST_LOOK:
        record_extension(release, GATE, verdict)

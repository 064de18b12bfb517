"""Judging one commit of a release: its verdict, its goals and what a lead has waived."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from parity.gate.comparison import Comparison
from parity.gate.policies import Policy
from parity.gate.release.attempts import Counted
from parity.gate.release.commits import longest_forms, same_commit
from parity.gate.release.evidence import Evidence
from parity.gate.release.findings import Situation
from parity.gate.release.goals import assess_goals, release_status
from parity.gate.release.items import SLOTS, Progress, Slot, slot_name
from parity.gate.rules import fake_successes
from parity.gate.sides import Side
from parity.gate.verdict import judge
from parity.gate.words import listing
from parity.models import Assessment, Release, Waiver
from parity.services import verdicts
from parity.services.evidence import StoredEvidence
from parity.services.extensions import note_unannounced
from parity.services.flakes import find_flakes
from runtime.formats.errors import InputError
from runtime.formats.junit import SuiteName


def assess_commit(stored: StoredEvidence, commit: str, waivers: Sequence[Waiver]) -> Assessment:
    release = stored.release
    counted = {slot: stored.evidence.counted(commit, slot) for slot in SLOTS}
    runs = {side: [stored.runs[pk] for pk in counted[side].ids] for side in Side}
    comparison, problem, shrunken, verdict, kept = None, "", "", None, None
    try:
        comparison = verdicts.compare_runs(release, runs)
    except InputError as error:
        problem = str(error) if any(runs.values()) else ""
    if comparison and all(runs.values()):
        terms = verdicts.terms_of(release, baseline_pinned=counted[Side.BASELINE].pinned)
        verdict = judge(comparison, terms)
        if shrunken := verdicts.shrunken_pack(stored, comparison.pack):
            advice = "" if release.pack else " Fix the pack in the settings to require the same."
            verdict = replace(verdict, warnings=(shrunken + advice, *verdict.warnings))
        kept = verdicts.keep_verdict(release, commit, runs, verdict)
        note_unannounced(release, kept, verdict.decision)

    wording_keys = _wording_keys(comparison)
    own = [each for each in waivers if _given_for(each, commit, stored.evidence)]
    situation = Situation(
        commit,
        counted,
        comparison,
        verdict,
        statistical=release.policy == Policy.STATISTICAL,
        accept_mock=release.accept_mock,
        dismissed=_dismissed(release, wording_keys),
        attested=_attested(stored, own, counted),
        shrunken_pack=shrunken if verdicts.runs_define_fixed_pack(release) else "",
        problem=problem,
    )
    waived = {(each.goal, key): each.sentence for each in own for key in each.covers}
    goals = assess_goals(situation, waived)
    assessment = Assessment(
        release=release,
        commit=commit,
        status=release_status(goals),
        stored_goals=Assessment.to_stored(goals),
        warnings=[
            *_late_warnings(stored, commit),
            *_release_warnings(counted),
            *(verdict.warnings if verdict else ()),
        ],
        verdict=kept,
        flakes=find_flakes(counted, stored.runs),
        wording_keys=" ".join(sorted(wording_keys)),
    )
    assessment.goals = goals
    return assessment


def _given_for(waiver: Waiver, commit: str, evidence: Evidence) -> bool:
    if not same_commit(waiver.commit, commit):
        return False
    forms = longest_forms([*evidence.by_commit, waiver.commit, commit])
    return forms[waiver.commit] == forms[commit]


def _attested(
    stored: StoredEvidence, waivers: Sequence[Waiver], counted: Mapping[Slot, Counted]
) -> dict[SuiteName, str]:
    """A red report that came later ends an attestation, so an empty one cannot bring it back."""
    red = {
        result.pk: result.created_at
        for result in stored.suite_results
        if result.failed and result.status != Progress.VOID
    }
    attested = {}
    for waiver in (each for each in waivers if each.suite):
        suite = SuiteName(waiver.suite)
        sent = (item.id for attempt in counted[suite].attempts for item in attempt.items)
        if not any(pk in red and red[pk] > waiver.created_at for pk in sent):
            attested[suite] = waiver.sentence
    return attested


def _wording_keys(comparison: Comparison | None) -> set[str]:
    reasons = fake_successes(comparison) if comparison else ()
    return {reason.wording_key for reason in reasons if reason.wording_key}


def _dismissed(release: Release, wording_keys: set[str]) -> frozenset[str]:
    if release.sign_off:
        return frozenset(release.sign_off.dismissed)
    if not wording_keys:
        return frozenset()
    standing = release.project.dismissals.filter(revoked_at=None)
    return frozenset(standing.values_list("wording_key", flat=True))


def _late_warnings(stored: StoredEvidence, commit: str) -> Iterator[str]:
    """A job that has just pushed a red suite must not take Ready for an answer about it."""
    late = [item for item in stored.evidence.late if same_commit(item.commit, commit)]
    if names := dict.fromkeys(f"the {slot_name(item.slot)}" for item in late):
        yield f"Sent after sign-off, and not counted: {listing(names)}."


def _release_warnings(slots: Mapping[Slot, Counted]) -> Iterator[str]:
    ours, theirs = ({run.model for run in slots[side].items if run.model} for side in Side)
    for model in ours & theirs:
        yield f"Both sides are runs of {model}, so this compares a model with itself."
    for counted in slots.values():
        if counted.tries > 1:
            yield f"The {slot_name(counted.slot)} that counts is try {counted.tries}."

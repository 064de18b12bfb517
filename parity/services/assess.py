"""The one road from evidence to a release's status. Every change to a release ends here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from parity.gate.comparison import Comparison
from parity.gate.policies import Policy
from parity.gate.release.attempts import Counted
from parity.gate.release.commits import for_commit, longest_forms, same_commit
from parity.gate.release.evidence import Evidence
from parity.gate.release.findings import Situation
from parity.gate.release.goals import assess_goals, headline, release_status
from parity.gate.release.items import Slot, slot_name
from parity.gate.rules import fake_successes
from parity.gate.sides import Side
from parity.gate.verdict import judge
from parity.models import Assessment, Release, Waiver
from parity.services import verdicts
from parity.services.evidence import StoredEvidence, load_evidence
from parity.services.extensions import note_unannounced
from parity.services.flakes import find_flakes
from parity.services.history import GATE, record_on
from parity.services.webhooks import queue_status_change
from runtime.formats.errors import InputError
from runtime.formats.junit import SuiteName

SLOTS: tuple[Slot, ...] = (*Side, *SuiteName)


@contextmanager
def locked(release: Release) -> Iterator[Release]:
    """The release as it is now, in a transaction in which nobody else can change it."""
    with transaction.atomic():
        current = Release.objects.select_for_update(no_key=True).get(pk=release.pk)
        current.project = release.project
        yield current


def assess(release: Release, only_commit: str | None = None) -> StoredEvidence:
    """Work out and save the status of a locked release.

    `only_commit` promises that nothing changed but that commit's evidence.
    """
    stored = load_evidence(release)
    evidence = stored.evidence
    before = (release.subject, release.candidate_model, release.baseline_model)
    release.subject = evidence.subject or ""
    release.candidate_model, release.baseline_model = map(evidence.model, Side)
    release.commit = evidence.shown_commit
    if before != (release.subject, release.candidate_model, release.baseline_model):
        only_commit = None

    now = timezone.now()
    waivers = list(release.waivers.filter(revoked_at=None, expires_at__gt=now))
    commits = {*evidence.by_commit, release.commit}
    fresh = {
        commit: _assess_commit(stored, commit, waivers)
        for commit in sorted(commits)
        # Hashes that start alike may have been regrouped by a longer one.
        if only_commit is None or commit[:4] == only_commit[:4] or commit == release.commit
    }
    release.assessments.exclude(commit__in=commits - fresh.keys()).delete()
    Assessment.objects.bulk_create(fresh.values())

    shown, previous_status = fresh[release.commit], release.status
    if shown.verdict and shown.verdict.pk != release.verdict_id:
        verdict = shown.verdict
        message = f"Verdict {verdict.pk}{for_commit(verdict.commit)}: {verdict.result}"
        record_on(release, GATE, "verdict", f"{message}, under {verdict.policy}.")
    release.status = shown.status
    release.headline = headline(shown.goals)
    release.verdict = shown.verdict
    release.assessed_at = now
    # An overdue recheck stays due until every commit has had it.
    if only_commit is None or not (release.recheck_at and release.recheck_at <= now):
        release.recheck_at = min((waiver.expires_at for waiver in waivers), default=None)
    release.save()
    if release.status != previous_status:
        message = f"{previous_status.title()} → {release.status.title()}. {release.headline}"
        record_on(release, GATE, "status", message)
        queue_status_change(release, previous_status)
    return stored


def up_to_date(release: Release) -> Release:
    """The release with any waiver that has expired taken out. Every read goes through this."""
    if release.recheck_at is None or release.recheck_at > timezone.now():
        return release
    with locked(release) as current:
        assess(current)
    return current


def refresh_expired(releases: QuerySet[Release]) -> None:
    """`up_to_date` for a list, at the cost of one indexed query when nothing has expired."""
    due = Release.objects.filter(recheck_at__lte=timezone.now()).order_by()
    if due_ids := list(due.values_list("pk", flat=True)):
        for release in releases.filter(pk__in=due_ids):
            up_to_date(release)


def _assess_commit(stored: StoredEvidence, commit: str, waivers: Sequence[Waiver]) -> Assessment:
    release = stored.release
    counted = {slot: stored.evidence.counted(commit, slot) for slot in SLOTS}
    runs = {side: [stored.runs[pk] for pk in counted[side].ids] for side in Side}
    comparison, problem, verdict, kept = None, "", None, None
    try:
        comparison = verdicts.compare_runs(release, runs)
    except InputError as error:
        problem = str(error) if any(runs.values()) else ""
    if comparison and all(runs.values()):
        verdict = judge(comparison, verdicts.terms_of(release))
        shrunken = verdicts.shrunken_pack_warnings(stored, comparison.pack)
        verdict = replace(verdict, warnings=(*shrunken, *verdict.warnings))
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
        attested={SuiteName(each.suite): each.sentence for each in own if each.suite},
        problem=problem,
    )
    waived = {(each.goal, key): each.sentence for each in own for key in each.covers}
    goals = assess_goals(situation, waived)
    assessment = Assessment(
        release=release,
        commit=commit,
        status=release_status(goals),
        stored_goals=Assessment.to_stored(goals),
        warnings=[*_retry_warnings(list(counted.values())), *(verdict.warnings if verdict else ())],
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


def _retry_warnings(slots: Sequence[Counted]) -> Iterator[str]:
    for counted in slots:
        if counted.tries > 1:
            yield f"The {slot_name(counted.slot)} that counts is try {counted.tries}."

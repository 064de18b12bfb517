"""The one road from evidence to a release's status. Every change to a release ends here."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from parity.gate.release.commits import for_commit
from parity.gate.release.goals import headline
from parity.gate.sides import Side
from parity.models import Assessment, Release
from parity.services.assess_commit import assess_commit
from parity.services.evidence import StoredEvidence, load_evidence
from parity.services.history import GATE, record_on
from parity.services.webhooks import queue_status_change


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
        commit: assess_commit(stored, commit, waivers)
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

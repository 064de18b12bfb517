"""Deleting old transcripts. Trials, summaries and verdicts stay."""

from datetime import timedelta

from django.utils import timezone

from parity.models import Turn

BATCH = 500


def prune_transcripts(days: float) -> int:
    """Spares whatever a signed-off release rests on. Returns the number of turns deleted."""
    cutoff = timezone.now() - timedelta(days=days)
    old = Turn.objects.filter(
        trial__run__launch__finished_at__lt=cutoff, trial__run__release__sign_off=None
    )
    for run in ("trial__run", "trial__copies__run"):
        old = old.exclude(**{f"{run}__pinned_by__sign_off__isnull": False})
    deleted = 0
    # A trial's turns go together, and in batches, so that no write holds the database for long.
    while trial_ids := list(old.order_by().values_list("trial", flat=True)[:BATCH]):
        deleted += old.filter(trial__in=trial_ids).delete()[0]
    return deleted

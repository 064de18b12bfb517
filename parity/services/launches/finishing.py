"""Ending a launch: each run gets its summary, and takes the same road as an upload."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from django.utils import timezone

from parity.access import Actor
from parity.gate.release.items import Progress
from parity.models import Launch, Release, Run
from parity.models.launches import IN_PROGRESS
from parity.models.trials import TrialState
from parity.services.assess import assess, locked
from parity.services.errors import Conflict
from parity.services.history import GATE, record_on
from parity.services.ingest import attach_summary
from parity.services.launches.leases import lock_launch, open_trials, stop_early
from runtime.contract import Contract
from runtime.formats.limits import MAX_FILE_BYTES
from runtime.formats.summary import SUMMARY_FILE, TrialResult
from runtime.formats.summary_reader import read_summary
from runtime.scenarios import build_summary

logger = logging.getLogger(__name__)


def finish_if_done(launch: Launch) -> None:
    """Selfcheck is waited for, so that a finished run always finds the gate's answer complete."""
    pending = Launch.objects.filter(pk=launch.pk, status__in=IN_PROGRESS)
    if not pending.exclude(selfcheck__in=IN_PROGRESS).exists() or open_trials(launch).exists():
        return
    with locked(launch.release) as release:
        if current := lock_launch(launch.pk):
            early = f" It stopped early. {current.stop_cause}" if current.stop_cause else ""
            record_on(release, GATE, "launch", f"Finished {current}.{early}")
            _close(current, release, Progress.FINISHED)


def cancel_launch(launch: Launch, actor: Actor) -> Launch:
    """Finished trials are kept. If all have finished, only selfcheck is cancelled."""
    with locked(launch.release) as release:
        if (current := lock_launch(launch.pk)) is None:
            raise Conflict(f"Launch {launch.pk} has already ended.")
        cut_short = open_trials(current).exists()
        stop_early(current, f"The launch was cancelled by {actor.name}.")
        if current.selfcheck in IN_PROGRESS:
            current.selfcheck = Progress.CANCELLED
        what = current if cut_short else f"the selfcheck of {current}"
        record_on(release, actor, "launch", f"Cancelled {what}.")
        _close(current, release, Progress.CANCELLED if cut_short else Progress.FINISHED)
    return current


def _close(launch: Launch, release: Release, status: Progress) -> None:
    now = timezone.now()
    launch.release, launch.status, launch.finished_at = release, status, now
    launch.save()
    for run in launch.runs.all():
        run.status = status
        if launch.stop_cause:
            run.warnings = [f"The launch stopped early. {launch.stop_cause}"]
        results = _results(run)
        data = _summary(launch, run, results, now)
        if len(data) > MAX_FILE_BYTES:
            bare = {
                key: [each.model_copy(update={"details": None}) for each in trials]
                for key, trials in results.items()
            }
            data = _summary(launch, run, bare, now)
        attach_summary(run, data, read_summary(data, SUMMARY_FILE))
    assess(release, launch.commit)
    logger.info("Launch %s ended as %s, after %s tokens", launch.pk, status, launch.tokens_spent)


def _results(run: Run) -> dict[str, list[TrialResult]]:
    results = defaultdict(list)
    trials = run.trials.exclude(status=TrialState.ABANDONED).order_by("number")
    for key, *values in trials.values_list("scenario__key", *TrialResult.model_fields):
        fields = zip(TrialResult.model_fields, values, strict=True)
        results[key].append(TrialResult(**{name: v for name, v in fields if v not in (None, "")}))
    return dict(results)


def _summary(
    launch: Launch, run: Run, results: Mapping[str, Sequence[TrialResult]], now: datetime
) -> bytes:
    return build_summary(
        launch.gate_pack,
        results,
        model=run.model,
        contract=Contract(launch.contract),
        seed=launch.seed,
        started_at=launch.started_at or now,
        finished_at=now,
    ).to_bytes()

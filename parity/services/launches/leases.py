"""Who holds which trial. Lease times come from the database, the one clock that workers share."""

import logging
import uuid
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Expression, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from parity.gate.release.items import Progress
from parity.gate.words import count_of
from parity.models import Launch, Trial, Turn
from parity.models.launches import IN_PROGRESS
from parity.models.trials import OPEN, TrialState
from parity.services.launches.starting import queued_trial
from parity.services.trials import trial_fields
from runtime.failures import redact_keys
from runtime.formats.summary import Status, TrialResult
from runtime.scenarios import TrialRecord, unrun

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
_WRITTEN = [*TrialResult.model_fields, "failure", "turn_count", "lease_until"]


class Job(NamedTuple):
    trial_id: int
    run_id: int
    scenario_id: int
    scenario_key: str
    number: int


@dataclass(frozen=True)
class Report:
    """What a worker has done since it last wrote, and how many more trials it has room for."""

    finished: Mapping[Job, TrialRecord]
    running: Collection[Job]
    tokens: int
    room: int


@dataclass(frozen=True)
class Reply:
    granted: list[Job]
    lost: list[Job]
    """Running trials that are no longer this worker's: cancelled, stopped or given to another."""
    tokens_left: int | None


def lease_end() -> Expression:
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)


def lock_launch(launch_id: int) -> Launch | None:
    """The launch if it is still in progress, locked until the transaction ends."""
    launches = Launch.objects.select_for_update(no_key=True)
    return launches.filter(pk=launch_id, status__in=IN_PROGRESS).first()


def open_trials(launch: Launch) -> QuerySet[Trial]:
    return Trial.objects.filter(run__launch=launch, status__in=OPEN)


def stop_early(launch: Launch, cause: str) -> None:
    """End every unfinished trial of a locked launch. Their workers learn of it as they renew."""
    not_run = {"status": Status.INFRA, "details": unrun(cause).details, "lease_until": None}
    if open_trials(launch).update(**not_run):
        launch.stop_cause = cause
        launch.save(update_fields=["stop_cause"])
        logger.warning("Launch %s stopped early. %s", launch.pk, cause)


class Leases:
    """One task's hold on the trials of some runs of a launch."""

    def __init__(self, launch_id: int, run_ids: Collection[int]) -> None:
        self._launch_id, self._run_ids = launch_id, run_ids
        self._holder = uuid.uuid4().hex

    @transaction.atomic
    def exchange(self, report: Report) -> Reply:
        """Store results, renew leases and take more trials, all in one transaction."""
        if (launch := lock_launch(self._launch_id)) is None:
            return Reply([], list(report.running), None)
        held = set(self._held().values_list("pk", flat=True))
        accepted = {job: each for job, each in report.finished.items() if job.trial_id in held}
        _store(accepted)
        if report.tokens:
            launch.tokens_spent += report.tokens
            launch.save(update_fields=["tokens_spent"])
        if cause := _reason_to_stop(launch, accepted.values()):
            stop_early(launch, cause)
            return Reply([], list(report.running), None)

        granted = self._queued(report.room)
        kept = [job for job in report.running if job.trial_id in held]
        Trial.objects.filter(pk__in=[job.trial_id for job in (*kept, *granted)]).update(
            status=TrialState.RUNNING, holder=self._holder, lease_until=lease_end()
        )
        if granted and launch.status == Progress.QUEUED:
            launch.status, launch.started_at = Progress.RUNNING, timezone.now()
            launch.save(update_fields=["status", "started_at"])
            launch.runs.update(status=Progress.RUNNING)
        lost = [job for job in report.running if job.trial_id not in held]
        left = launch.token_budget and launch.token_budget - launch.tokens_spent
        return Reply(granted, lost, left)

    @transaction.atomic
    def hand_back(self) -> None:
        """Let another worker start the unfinished trials now, not when their leases run out."""
        if lock_launch(self._launch_id):
            _abandon(self._held(), "Its worker was stopped.", give_up=False)

    def _held(self) -> QuerySet[Trial]:
        running = Trial.objects.filter(run__in=self._run_ids, status=TrialState.RUNNING)
        return running.filter(holder=self._holder)

    def _queued(self, most: int) -> list[Job]:
        queued = Trial.objects.filter(run__in=self._run_ids, status=TrialState.QUEUED)
        rows = queued.order_by("pk").values_list("pk", "run", "scenario", "scenario__key", "number")
        return [Job(*row) for row in rows[:most]]


def reclaim_expired(launch: Launch) -> None:
    expired = open_trials(launch).filter(status=TrialState.RUNNING, lease_until__lt=Now())
    if expired.exists():
        with transaction.atomic():
            if lock_launch(launch.pk):
                _abandon(expired, "Its worker was lost.", give_up=True)


def _abandon(trials: QuerySet[Trial], cause: str, *, give_up: bool) -> None:
    """Each lost attempt stays on record, and a new one takes its place."""
    lost = list(trials.order_by("pk"))
    Trial.objects.filter(pk__in=[trial.pk for trial in lost]).update(
        status=TrialState.ABANDONED, details=cause, lease_until=None
    )
    again = [queued_trial(t.run_id, t.scenario_id, t.number, (t.attempt or 0) + 1) for t in lost]
    for trial in again:
        if give_up and (trial.attempt or 0) > MAX_ATTEMPTS:
            trial.status = Status.INFRA
            trial.details = f"Not run: it lost its worker on each of {MAX_ATTEMPTS} attempts."
    Trial.objects.bulk_create(again)
    if lost:
        logger.warning("Abandoned %s. %s", count_of(len(lost), "trial attempt"), cause)


def _reason_to_stop(launch: Launch, records: Collection[TrialRecord]) -> str | None:
    for record in records:
        if record.stops_run and (failure := record.failure):
            model = f"{record.turns[-1].result.model}: " if record.turns else ""
            return model + failure.describe()
    if launch.token_budget and launch.tokens_spent >= launch.token_budget:
        return f"The budget of {launch.token_budget:,} tokens was spent."
    return None


def _store(records: Mapping[Job, TrialRecord]) -> None:
    trials = [
        Trial(
            pk=job.trial_id,
            run_id=job.run_id,
            scenario_id=job.scenario_id,
            failure=asdict(record.failure) if record.failure else None,
            turn_count=len(record.turns),
            **trial_fields(record.result) | {"details": redact_keys(record.result.details or "")},
        )
        for job, record in records.items()
    ]
    # An upsert writes a batch in one plain statement; bulk_update builds a CASE for each field.
    Trial.objects.bulk_create(
        trials, update_conflicts=True, unique_fields=["id"], update_fields=_WRITTEN
    )
    Turn.objects.bulk_create(
        Turn(trial_id=job.trial_id, number=number, content=redact_keys(turn.model_dump_json()))
        for job, record in records.items()
        for number, turn in enumerate(record.turns, 1)
    )

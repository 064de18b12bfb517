"""Carrying out launches. A wake may be lost or repeated; the sweep makes up for the lost ones."""

import logging
from collections.abc import Callable
from threading import Lock

from celery import shared_task
from django.conf import settings

from parity.background import every, wake
from parity.models import Launch
from parity.models.launches import IN_PROGRESS
from parity.services.launches.finishing import finish_if_done
from parity.services.launches.leases import reclaim_expired
from parity.services.launches.pruning import prune_transcripts
from parity.services.launches.selfcheck import awaiting_selfcheck, selfcheck_launch
from parity.services.launches.starting import SELFCHECK_TASK, TRIALS_TASK
from parity.services.launches.working import runs_for_this_worker, work_on

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2

_busy_with: set[tuple[str, int]] = set()
_busy_lock = Lock()


@shared_task(name=TRIALS_TASK, long_running=True)  # type: ignore[untyped-decorator]
def run_launch(launch_id: int) -> None:
    _unless_busy(TRIALS_TASK, launch_id, work_on)


@shared_task(name=SELFCHECK_TASK, long_running=True)  # type: ignore[untyped-decorator]
def run_selfcheck(launch_id: int) -> None:
    _unless_busy(SELFCHECK_TASK, launch_id, selfcheck_launch)


def _unless_busy(task: str, launch_id: int, work: Callable[[int], None]) -> None:
    """A second wake must not double this process's calls to a provider."""
    with _busy_lock:
        if (task, launch_id) in _busy_with:
            return
        _busy_with.add((task, launch_id))
    try:
        work(launch_id)
    finally:
        _busy_with.discard((task, launch_id))


@every(SWEEP_SECONDS)
def sweep_launches() -> None:
    """An idle worker keeps asking, so that it comes to share a launch which another has begun."""
    wanted = []
    for launch in Launch.objects.filter(status__in=IN_PROGRESS).order_by("pk"):
        try:
            reclaim_expired(launch)
            finish_if_done(launch)
        except Exception:
            logger.exception("Launch %s could not be swept; the others go on", launch.pk)
        if awaiting_selfcheck().filter(pk=launch.pk).exists():
            wanted.append((SELFCHECK_TASK, launch.pk))
        if runs_for_this_worker(launch):
            wanted.append((TRIALS_TASK, launch.pk))
    free_threads = settings.WORKER_LONG_TASKS - len(_busy_with)
    for task, launch_id in [each for each in wanted if each not in _busy_with][:free_threads]:
        wake(task, launch_id)


@every(3_600)
def prune_old_transcripts() -> None:
    if settings.TRANSCRIPT_DAYS and (count := prune_transcripts(settings.TRANSCRIPT_DAYS)):
        logger.info("Deleted %s turns older than %g days", count, settings.TRANSCRIPT_DAYS)

"""Which workers are alive. Times come from the database, the one clock that all machines share."""

from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now

from parity.models.workers import Worker
from parity.services.packs import runnable_pack_ids
from runtime.providers import provider_statuses

HEARTBEAT_SECONDS = 5
SILENCE = timedelta(seconds=6 * HEARTBEAT_SECONDS)


def record_heartbeat(name: str, *, reaches_broker: bool) -> None:
    beat = {
        "seen_at": Now(),
        "reaches_broker": reaches_broker,
        "providers": [each.provider for each in provider_statuses() if each.configured],
        "packs": runnable_pack_ids(),
    }
    if not Worker.objects.filter(name=name).update(**beat):
        Worker.objects.filter(seen_at__lt=Now() - SILENCE).delete()
        Worker.objects.create(name=name, started_at=Now(), **beat)


def forget_worker(name: str) -> None:
    Worker.objects.filter(name=name).delete()


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=Now() - SILENCE).order_by("name")


def why_work_waits() -> str | None:
    """Why queued work cannot start, or None if it can. One query, and no call to the broker."""
    reach = set(live_workers().values_list("reaches_broker", flat=True))
    if not reach:
        return "No worker is running. Launches wait until one starts: run openclaw-parity worker."
    if True not in reach:
        return "The workers cannot reach the broker (Redis). This starts as soon as it is back."
    return None

"""Voiding evidence as CI noise, and withdrawing a mistaken upload."""

from django.db import transaction

from parity.access import Actor
from parity.gate.release.items import Progress
from parity.models import Release, Run, SuiteResult
from parity.services.assess import assess, locked
from parity.services.errors import Conflict
from parity.services.history import record_on
from parity.services.releases import refuse_if_signed_off


@transaction.atomic
def void(record: Run | SuiteResult, actor: Actor, reason: str, *, withdraw: bool = False) -> None:
    """A voided record leaves its release waiting; a withdrawn one is as if never sent."""
    releases = _lock_affected(record)
    record.refresh_from_db()
    if record.withdrawn or (record.status == Progress.VOID and not withdraw):
        raise Conflict(f"It is already {'withdrawn' if record.withdrawn else 'void'}.")
    if record.status in (Progress.QUEUED, Progress.RUNNING):
        raise Conflict("It is still in progress. Cancel its launch first.")
    for release in releases:
        late = release.pk == record.release_id and (
            release.sign_off is not None and record.arrival > release.sign_off.last_arrival
        )
        if not late:
            refuse_if_signed_off(release)
    record.status, record.withdrawn, record.void_reason = Progress.VOID, withdraw, reason
    record.save(update_fields=["status", "withdrawn", "void_reason"])
    if withdraw and isinstance(record, Run):
        record.pinned_by.clear()
    action = "withdraw" if withdraw else "void"
    message = f"Withdrew {record} as a mistake." if withdraw else f"Voided {record} as CI noise."
    for release in releases:
        record_on(release, actor, action, message, reason)
        assess(release)


def _lock_affected(record: Run | SuiteResult) -> list[Release]:
    """Its own release and those that pin it, locked in a fixed order until the transaction ends."""
    affected = {record.release, *(record.pinned_by.all() if isinstance(record, Run) else ())}
    releases = []
    for release in sorted(affected, key=lambda each: each.pk):
        with locked(release) as current:
            releases.append(current)
    return releases

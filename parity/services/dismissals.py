"""Dismissing a fake success that only wording raised."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from parity.access import Actor
from parity.models import Assessment, Dismissal, Project
from parity.services.assess import assess, locked
from parity.services.errors import Conflict, Refused
from parity.services.history import record, record_on


@transaction.atomic
def dismiss(project: Project, actor: Actor, wording_key: str, reason: str) -> Dismissal:
    if project.dismissals.filter(wording_key=wording_key, revoked_at=None).exists():
        raise Conflict("That wording is already dismissed.", "wording_key")
    finding = flagged_wording(Assessment.objects.filter(release__project=project), wording_key)
    if finding is None:
        raise Refused("No fake success inferred from wording has that key.", "wording_key")
    dismissal = project.dismissals.create(
        wording_key=wording_key, finding=finding, author=actor.name, reason=reason
    )
    _spread(dismissal, actor, f"Dismissed as harmless wording: {finding}", reason)
    return dismissal


@transaction.atomic
def revoke_dismissal(dismissal: Dismissal, actor: Actor, reason: str = "") -> None:
    dismissal.revoked_at = timezone.now()
    same = Dismissal.objects.filter(pk=dismissal.pk, revoked_at=None)
    if not same.update(revoked_at=dismissal.revoked_at):
        raise Conflict("It is already revoked.")
    _spread(dismissal, actor, f"Revoked the dismissal of: {dismissal.finding}", reason)


def flagged_wording(assessments: QuerySet[Assessment], wording_key: str) -> str | None:
    """What the gate says of the fake success with this key, if any of these has it."""
    holding = assessments.filter(wording_keys__contains=wording_key)
    findings = (f for each in holding.iterator() for goal in each.goals for f in goal.findings)
    return next((each.message for each in findings if each.wording_key == wording_key), None)


def _spread(dismissal: Dismissal, actor: Actor, message: str, reason: str) -> None:
    project = dismissal.project
    record(project, actor, "dismissal", message, reason=reason)
    affected = project.releases.filter(
        sign_off=None, assessments__wording_keys__contains=dismissal.wording_key
    )
    for release in affected.order_by("pk").distinct():
        with locked(release) as current:
            record_on(current, actor, "dismissal", message, reason)
            assess(current)

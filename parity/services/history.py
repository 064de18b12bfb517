"""Writing the history of a project and its releases."""

from parity.access import Actor
from parity.models import AuditEvent, Project, Release, Role

GATE = Actor("the gate", Role.VIEWER)


def record(
    project: Project,
    actor: Actor,
    action: str,
    message: str,
    release: Release | None = None,
    reason: str = "",
) -> AuditEvent:
    return AuditEvent.objects.create(
        project=project,
        release=release,
        actor=actor.name,
        action=action,
        message=message,
        reason=reason,
    )


def record_on(release: Release, actor: Actor, action: str, message: str, reason: str = "") -> None:
    record(release.project, actor, action, message, release, reason)

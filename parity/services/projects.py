"""Creating a project and changing its settings."""

from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from parity.access import Actor
from parity.models.projects import Membership, Project, Role
from parity.services.errors import Conflict, check_fields
from parity.services.history import record

# Whoever runs commands on the server.
OPERATOR = Actor("command line", Role.LEAD)

_SETTING_NAMES = {"is_public": "public", "badge_enabled": "badge"}


def create_project(slug: str, name: str, creator: User | None) -> Project:
    """The creator becomes its lead. Without one, only administrators see it at first."""
    project = Project(slug=slug, name=name or slug)
    check_fields(project)
    try:
        with transaction.atomic():
            project.save()
            if creator:
                Membership.objects.create(project=project, user=creator, role=Role.LEAD)
            actor = Actor(creator.get_username(), Role.LEAD) if creator else OPERATOR
            record(project, actor, "project.created", "Created the project")
    except IntegrityError:
        raise Conflict(f"A project already has the slug “{slug}”.", "slug") from None
    return project


def ensure_project(slug: str) -> Project:
    try:
        return create_project(slug, slug, None)
    except Conflict:
        return Project.objects.get(slug=slug)


@transaction.atomic
def change_settings(project: Project, actor: Actor, **settings: Any) -> None:
    """Existing releases keep the pack, policy, margin and trials that they have."""
    stored = Project.objects.select_for_update().get(pk=project.pk)
    changed = {name: value for name, value in settings.items() if getattr(stored, name) != value}
    if not changed:
        return
    changes = ", ".join(
        f"{_SETTING_NAMES.get(name, name)} from {_shown(getattr(stored, name))} to {_shown(value)}"
        for name, value in changed.items()
    )
    for name, value in changed.items():
        setattr(stored, name, value)
    check_fields(stored)
    stored.save(update_fields=changed)
    record(stored, actor, "project.changed", f"Changed {changes}")


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "automatic" if value == "" else str(value)

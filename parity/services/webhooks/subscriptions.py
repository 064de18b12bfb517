"""Adding and removing a project's webhooks."""

from contextlib import suppress

from django.conf import settings
from django.db import transaction

from parity.access import Actor
from parity.models import Project, Webhook
from parity.services.errors import Refused
from parity.services.history import record
from parity.services.webhooks import destinations
from parity.services.webhooks.signatures import new_secret

MAX_WEBHOOKS = 10


def add_webhook(
    project: Project, actor: Actor, name: str, url: str, nightlies: bool = True
) -> Webhook:
    if project.webhooks.count() >= MAX_WEBHOOKS:
        raise Refused(f"A project can have {MAX_WEBHOOKS} webhooks. Remove one first.")
    try:
        # A name that does not resolve here may yet resolve on a worker, which checks it again.
        with suppress(OSError):
            destinations.check(url, destinations.resolve, settings.WEBHOOKS_ALLOW_PRIVATE)
    except destinations.BadDestination as error:
        raise Refused(str(error), "url") from None
    with transaction.atomic():
        webhook = project.webhooks.create(
            name=name, url=url, nightlies=nightlies, secret=new_secret(), created_by=actor.name
        )
        record(project, actor, "webhook.added", f"Added the webhook {webhook}")
    return webhook


@transaction.atomic
def remove_webhook(webhook: Webhook, actor: Actor) -> None:
    record(webhook.project, actor, "webhook.removed", f"Removed the webhook {webhook}")
    webhook.delete()

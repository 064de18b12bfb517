"""Queuing messages. They are stored with the change that caused them, so neither is lost alone."""

from parity.background import wake
from parity.models import Delivery, Release, Webhook
from parity.services.webhooks.messages import Message, sample_message, status_message

DELIVER_TASK = "parity.deliver_webhook"


def queue_status_change(release: Release, previous_status: str | None) -> None:
    """Call inside the transaction that gave `release` its new status."""
    webhooks = Webhook.objects.filter(project=release.project_id)
    if release.nightly:
        webhooks = webhooks.filter(nightlies=True)
    for webhook in webhooks:
        _queue(webhook, status_message(release, previous_status), release)


def queue_test(webhook: Webhook) -> Delivery:
    return _queue(webhook, sample_message(webhook.project), None)


def _queue(webhook: Webhook, message: Message, release: Release | None) -> Delivery:
    delivery = webhook.deliveries.create(release=release, title=message.title, body=message.body)
    wake(DELIVER_TASK, delivery.pk)
    return delivery

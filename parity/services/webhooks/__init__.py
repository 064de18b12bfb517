"""Signed webhooks: a message for each change of a release's status."""

from parity.services.webhooks.outbox import queue_status_change, queue_test
from parity.services.webhooks.subscriptions import add_webhook, remove_webhook

__all__ = ["add_webhook", "queue_status_change", "queue_test", "remove_webhook"]

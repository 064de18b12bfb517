"""Sending webhooks."""

from celery import shared_task

from parity.background import every
from parity.models import Release
from parity.services.assess import refresh_expired
from parity.services.webhooks import delivery
from parity.services.webhooks.outbox import DELIVER_TASK


@shared_task(name=DELIVER_TASK)  # type: ignore[untyped-decorator]
def deliver_webhook(delivery_id: int) -> None:
    delivery.deliver(delivery_id)


@every(3)
def sweep_webhooks() -> None:
    delivery.sweep()


@every(30)
def notice_expired_waivers() -> None:
    """Every read notices an expiry, but a webhook must not wait for someone to look."""
    refresh_expired(Release.objects.all())


@every(3_600)
def forget_old_deliveries() -> None:
    delivery.forget_old()

"""Reads notice an expired waiver by themselves. This makes the webhook fire when nobody reads."""

from parity.background import every
from parity.models import Release
from parity.services.assess import refresh_expired


@every(30)
def expire_waivers() -> None:
    refresh_expired(Release.objects.all())

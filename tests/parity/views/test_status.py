from datetime import timedelta

import pytest
from django.utils import timezone

from parity.models import Worker
from parity.services.workers import record_heartbeat
from tests.support.people import make_user, signed_in


def status_page(client):
    return client.get("/status/").content.decode()


def test_status_follows_the_workers_heartbeat(viewer_client, broker):
    assert "No worker is running" in status_page(viewer_client)
    record_heartbeat("builder:7", reaches_broker=True)
    assert "Everything is working" in status_page(viewer_client)
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    assert "No worker is running" in status_page(viewer_client)


@pytest.mark.parametrize("broker", ["redis"], indirect=True)
def test_only_the_admin_sees_addresses_when_the_broker_is_down(viewer_client, broker):
    record_heartbeat("builder:7", reaches_broker=True)
    broker.stop()
    for_viewer = status_page(viewer_client)
    for_admin = status_page(signed_in(make_user("admin", is_superuser=True)))

    assert "The broker cannot be reached" in for_viewer
    for detail in ("builder:7", f"127.0.0.1:{broker.port}"):
        assert detail in for_admin
        assert detail not in for_viewer

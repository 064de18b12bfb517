import pytest
from django.urls import reverse

from parity.models import AuditEvent, Delivery
from parity.services.webhooks import destinations

PAGE = "/projects/atlas/settings/notifications/"
URL = "https://hooks.example/T1/hush-hush"


@pytest.fixture(autouse=True)
def made_up_resolver(monkeypatch):
    """Adding a webhook only checks its address, and no test here sends anything."""
    known = {"hooks.example": ["93.184.215.14"], "inside.example": ["10.1.2.3"]}
    monkeypatch.setattr(destinations, "resolve", known.__getitem__)


def test_the_secret_shows_once_and_the_url_never(project, lead_client):
    added = lead_client.post(PAGE, {"name": "<b>chat</b>", "url": URL}).text
    secret = project.webhooks.get().secret
    later = lead_client.get(PAGE).text
    history = " ".join(AuditEvent.objects.values_list("message", flat=True))
    assert secret in added
    assert secret not in later + history
    assert "hush-hush" not in added + later + history
    assert "&lt;b&gt;chat" in later
    assert "hooks.example" in history


def test_a_private_address_is_refused_beside_its_field(project, lead_client):
    answer = lead_client.post(PAGE, {"name": "chat", "url": "https://inside.example/"})
    assert "private address" in answer.context["form"].errors["url"][0]
    assert not project.webhooks.exists()


def test_a_test_message_shows_in_the_log_until_its_webhook_is_removed(project, lead_client):
    lead_client.post(PAGE, {"name": "chat", "url": URL})
    arguments = [project.slug, project.webhooks.get().pk]
    page = lead_client.post(reverse("test-webhook", args=arguments), follow=True)
    assert "Test message" in page.text
    lead_client.post(reverse("remove-webhook", args=arguments))
    assert not Delivery.objects.exists()

import pytest

from tests.support.browser import sign_in
from tests.support.installation import PASSWORD


@pytest.mark.parametrize("broker", ["filesystem"], indirect=True)
def test_a_lead_sends_a_test_and_sees_it_arrive(
    live_server, start_worker, page, project, lead, receiver, settings
):
    settings.WEBHOOKS_ALLOW_PRIVATE = True
    lead.set_password(PASSWORD)
    lead.save()
    sign_in(page, f"{live_server.url}/projects/atlas/settings/notifications/", lead.username)
    page.fill("input[name=name]", "chat")
    page.fill("input[name=url]", receiver.url)
    page.get_by_role("button", name="Add webhook").click()
    page.get_by_role("button", name="Send a test").click()
    page.locator("#deliveries").get_by_text("Queued", exact=True).wait_for()

    start_worker(OPENCLAW_PARITY_WEBHOOKS_ALLOW_PRIVATE="1")
    page.locator("#deliveries").get_by_text("Delivered", exact=True).wait_for()
    assert len(receiver.requests) == 1
    assert page.errors == []

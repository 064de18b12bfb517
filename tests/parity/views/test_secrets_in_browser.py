import pytest

from tests.support.browser import sign_in
from tests.support.installation import PASSWORD


@pytest.mark.parametrize(
    ("section", "field", "made"), [("tokens", "name", "tokens"), ("members", "note", "invitations")]
)
def test_reloading_a_new_secret_makes_no_other(
    live_server, page, project, lead, section, field, made
):
    lead.set_password(PASSWORD)
    lead.save()
    sign_in(page, f"{live_server.url}/projects/atlas/settings/{section}/", lead.username)
    page.fill(f"input[name={field}]", "nightly")
    with page.expect_navigation():
        page.get_by_role("button", name="Create").click()
    assert page.locator("[data-shown-once]").count() == 1

    page.reload()
    assert page.locator("[data-shown-once]").count() == 0
    assert getattr(project, made).count() == 1

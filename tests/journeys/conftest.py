import pytest

from tests.support.browser import sign_in


@pytest.fixture
def signed_in_page(page, live_server, project, lead):
    lead.set_password("a-long-password")
    lead.save()
    sign_in(page, f"{live_server.url}/projects/atlas/", "lead", "a-long-password")
    yield page
    assert page.errors == []

import pytest
from django.contrib.auth import get_user
from django.test import Client

from tests.support.people import make_user, signed_in

PASSWORD = "a long test passphrase"
SIGN_IN = "/accounts/login/"


@pytest.fixture
def user(db):
    return make_user("viewer", password=PASSWORD, is_staff=True)


def sign_in(client, password=PASSWORD, url=SIGN_IN, **extra):
    return client.post(url, {"username": "viewer", "password": password}, **extra)


def test_signing_in_returns_to_the_page_asked_for(client, user):
    assert sign_in(client, url=client.get("/accounts/password/").url).url == "/accounts/password/"


def test_signing_in_never_leaves_the_site(client, user):
    assert sign_in(client, url=f"{SIGN_IN}?next=https://example.invalid/").url == "/"


def test_a_wrong_password_keeps_the_name(client, user):
    response = sign_in(client, "wrong")
    assert 'value="viewer"' in response.text
    assert not get_user(client).is_authenticated


@pytest.mark.parametrize("url", [SIGN_IN, "/admin/login/"])
def test_too_many_wrong_passwords_lock_that_name_out_at_that_address(client, user, settings, url):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in(client, "wrong", url)
    response = sign_in(client, url=url)
    assert (response.status_code, get_user(client).is_authenticated) == (429, False)
    assert "Wait 15 minutes" in response.text
    assert sign_in(client, url=url, REMOTE_ADDR="192.0.2.1").status_code == 302


def test_signing_out_ends_the_session(user):
    client = signed_in(user)
    assert client.post("/accounts/logout/").url == SIGN_IN
    assert not get_user(client).is_authenticated


def test_changing_a_password_ends_the_other_sessions(user):
    here, elsewhere, new = signed_in(user), signed_in(user), "another long passphrase"
    form = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
    assert here.post("/accounts/password/", form).status_code == 302
    assert here.get("/accounts/password/").status_code == 200
    assert elsewhere.get("/accounts/password/").status_code == 302
    assert sign_in(Client(), new).status_code == 302


def test_a_form_without_its_csrf_token_is_refused_with_advice(user):
    response = sign_in(Client(enforce_csrf_checks=True))
    assert response.status_code == 403
    assert "reload the page" in response.text

import re

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from parity.models import AuditEvent, Role
from parity.services.errors import Conflict
from parity.services.members import accept_invitation

MEMBERS = "/projects/atlas/settings/members/"
PASSWORD = "a long test passphrase"


@pytest.fixture
def link(lead_client):
    page = lead_client.post(MEMBERS, {"role": Role.CONTRIBUTOR, "note": "QA"}).text
    return re.search(r"http://testserver(/join/\w+/)", page)[1]


def join(client, link, name="newcomer", password=PASSWORD):
    return client.post(link, {"username": name, "password1": password, "password2": password})


def role_of(project, name):
    return project.memberships.filter(user__username=name).values_list("role", flat=True).first()


def act_on(client, user, action, **form):
    return client.post(f"{MEMBERS}{user.memberships.get().pk}/{action}/", form, follow=True)


def test_a_stranger_joins_by_link_and_is_signed_in(client, project, link):
    assert "invited you as a contributor" in client.get(link).text
    assert join(client, link).url == "/projects/atlas/"
    assert get_user(client).username == "newcomer"
    assert role_of(project, "newcomer") == Role.CONTRIBUTOR
    assert AuditEvent.objects.latest("pk").message == "Joined as a contributor, invited by lead"


def test_a_link_works_once(client, link):
    join(client, link)
    assert join(Client(), link, "second").status_code == 404


def test_the_loser_of_a_race_for_a_link_gets_no_account(client, project, link):
    invitation = project.invitations.get()
    join(client, link)
    with pytest.raises(Conflict):
        accept_invitation(invitation, User(username="second"))
    assert not User.objects.filter(username="second").exists()


def test_a_link_expires(client, project, link):
    project.invitations.update(expires_at=timezone.now())
    assert join(client, link).status_code == 404


def test_a_withdrawn_link_stops_working(client, lead_client, project, link):
    lead_client.post(
        f"/projects/atlas/settings/invitations/{project.invitations.get().pk}/withdraw/"
    )
    assert client.get(link).status_code == 404


def test_a_links_secret_is_not_stored(project, link):
    assert link.split("/")[2] not in str(
        [*project.invitations.values(), *AuditEvent.objects.values()]
    )


@pytest.mark.parametrize(("name", "password"), [("LEAD", PASSWORD), ("newcomer", "password")])
def test_a_taken_name_or_weak_password_leaves_the_link_usable(client, link, name, password):
    assert "errorlist" in join(client, link, name, password).text
    assert join(client, link).status_code == 302


def test_a_link_raises_a_members_role(viewer_client, project, link):
    viewer_client.post(link)
    assert role_of(project, "viewer") == Role.CONTRIBUTOR


def test_a_lead_who_tries_their_own_link_loses_nothing(lead_client, project, link):
    lead_client.post(link)
    assert (role_of(project, "lead"), project.invitations.count()) == (Role.LEAD, 1)


def test_a_change_of_role_is_logged(lead_client, project, viewer):
    act_on(lead_client, viewer, "role", role=Role.LEAD)
    assert role_of(project, "viewer") == Role.LEAD
    log = lead_client.get("/projects/atlas/settings/activity/").text
    assert "Changed viewer from viewer to lead" in log


def test_a_removed_member_loses_access_at_once(lead_client, viewer, viewer_client):
    act_on(lead_client, viewer, "remove")
    assert viewer_client.get("/projects/atlas/").status_code == 404


@pytest.mark.parametrize("action", ["role", "remove"])
def test_a_project_keeps_a_lead(lead_client, project, lead, action):
    assert "is the only lead" in act_on(lead_client, lead, action, role=Role.VIEWER).text
    assert role_of(project, "lead") == Role.LEAD


def test_a_lead_who_steps_down_takes_their_open_links_along(lead_client, lead, viewer, link):
    act_on(lead_client, viewer, "role", role=Role.LEAD)
    assert act_on(lead_client, lead, "role", role=Role.VIEWER).status_code == 200
    assert lead_client.post(link).status_code == 404

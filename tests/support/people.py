"""A project with one person in each role and a token of each scope, and an outsider's project."""

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client

from parity.access import Actor
from parity.models.projects import Membership, Role, Scope
from parity.services.projects import OPERATOR, create_project
from parity.services.tokens import create_token
from tests.support.openapi import CheckedClient


def make_user(name, **fields):
    return User.objects.create_user(name, **fields)


def allowed_to_create_projects(user):
    user.user_permissions.add(Permission.objects.get(codename="add_project"))
    return user


def make_member(project, name, role):
    user = make_user(name)
    Membership.objects.create(project=project, user=user, role=role)
    return user


def make_token(project, scope, name=None):
    return create_token(project, OPERATOR, name or f"{scope}-token", Scope(scope))


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def bearing(secret):
    client = CheckedClient()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    return client


@pytest.fixture
def lead(db):
    return make_user("lead")


@pytest.fixture
def project(lead):
    return create_project("atlas", "Atlas", lead)


@pytest.fixture
def contributor(project):
    return make_member(project, "contributor", Role.CONTRIBUTOR)


@pytest.fixture
def viewer(project):
    return make_member(project, "viewer", Role.VIEWER)


@pytest.fixture
def outsider(db):
    return make_user("outsider")


@pytest.fixture
def other_project(outsider):
    return create_project("borealis", "Borealis", outsider)


@pytest.fixture
def lead_actor():
    return Actor("lead", Role.LEAD)


@pytest.fixture
def lead_client(project, lead):
    return signed_in(lead)


@pytest.fixture
def contributor_client(contributor):
    return signed_in(contributor)


@pytest.fixture
def viewer_client(viewer):
    return signed_in(viewer)


@pytest.fixture
def outsider_client(other_project, outsider):
    return signed_in(outsider)


@pytest.fixture
def read_api(project):
    return bearing(make_token(project, "read"))


@pytest.fixture
def push_api(project):
    return bearing(make_token(project, "push"))


@pytest.fixture
def lead_api(project):
    return bearing(make_token(project, "lead"))


@pytest.fixture
def outsider_api(other_project):
    return bearing(make_token(other_project, "lead"))

"""Every route and method, tried by every kind of caller."""

import json
import re
from copy import deepcopy
from dataclasses import dataclass

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from parity.models import Role, Scope
from parity.services.projects import OPERATOR, change_settings
from tests.parity.routes.furniture import furnish
from tests.parity.routes.rules import RULES, Who
from tests.parity.routes.urlconf import all_routes, ruled_routes
from tests.support.people import bearing, make_member, make_token, make_user, signed_in

METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
SIGN_IN = "sent to sign in"
REFUSALS = {SIGN_IN, 401, 403, 404, 405}
# Even a refused request may note a token's last use, and is counted.
WRITE = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "parity_(?!ratecount|token" SET "last_used)')


@dataclass
class Caller:
    client: Client
    role: Role | None = None
    is_user: bool = False
    is_token: bool = False
    is_administrator: bool = False

    def refusal(self, route, needed, is_public):
        """How the request must be refused, or None if it must go through."""
        known = self.is_user or (self.is_token and route.is_api)
        if needed is Who.ANYONE:
            return None
        if isinstance(needed, Role):
            role = (known and self.role) or (is_public and Role.VIEWER)
            if role and role >= needed:
                return None
            if known:
                return 403 if role else 404
        elif needed is Who.ADMINISTRATOR and known:
            return None if self.is_administrator else 403
        elif self.is_user or (known and needed is Who.USER_OR_TOKEN):
            return None
        return 401 if route.is_api else SIGN_IN


def make_caller(kind, project, other_project):
    match kind.split():
        case ["stranger"]:
            return Caller(Client())
        case ["administrator"]:
            user = make_user("administrator", is_superuser=True, is_staff=True)
            return Caller(signed_in(user), Role.LEAD, is_user=True, is_administrator=True)
        case ["outside", "member"]:
            return Caller(signed_in(make_member(other_project, "caller", Role.LEAD)), is_user=True)
        case ["outside", "token"]:
            return Caller(bearing(make_token(other_project, "lead")), is_token=True)
        case [scope, "token"]:
            return Caller(bearing(make_token(project, scope)), Scope(scope).role, is_token=True)
        case [name]:
            role = Role[name.upper()]
            return Caller(signed_in(make_member(project, "caller", role)), role, is_user=True)


def attempt(client, method, url, sent=None):
    """One request, undone afterwards: its outcome, its body, and whether it wrote anything."""
    writes = []

    def watch(execute, sql, *rest):
        writes.extend(WRITE.findall(sql))
        return execute(sql, *rest)

    client.raise_request_exception = False  # A crash is one more fault in the list.
    cookies = deepcopy(client.cookies)
    with transaction.atomic(), connection.execute_wrapper(watch):
        response = client.generic(method, url, json.dumps(sent) if sent else "", "application/json")
        body = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    client.cookies = cookies
    sign_in = (f"{reverse('sign-in')}?next=", reverse("admin:login"))
    outcome = SIGN_IN if response.get("Location", "").startswith(sign_in) else response.status_code
    return outcome, body, bool(writes)


def faults_of(caller, route, method, url, is_public):
    outcome, body, wrote = attempt(caller.client, method, url, route.rule.body)
    needed = route.rule.methods.get("GET" if method == "HEAD" else method)
    if needed is None:
        if outcome not in REFUSALS:
            yield f"has no rule for this method, but answered {outcome}"
    elif refusal := caller.refusal(route, needed, is_public):
        if outcome != refusal:
            yield f"answered {outcome}, not {refusal}"
    elif outcome in REFUSALS or outcome >= 500 or (method == "GET" and outcome >= 400):
        yield f"should have gone through, but answered {outcome}"
    if wrote and outcome in REFUSALS:
        yield "wrote to the database while refusing"
    if caller.role and not caller.is_administrator and "borealis" in body.lower():
        yield "showed another project's data"
    if not (caller.role or is_public or needed is Who.ANYONE) and "atlas-" in body.lower():
        yield "showed the project's data to an outsider"


def test_every_route_has_a_rule_and_every_rule_a_route():
    names = [route.name for route in all_routes() if not route.is_admin]
    assert set(names) == set(RULES)
    assert len(names) == len(RULES), "Two routes share a name, and so a rule."


def test_a_route_inside_a_project_is_governed_by_a_role():
    ungoverned = {
        route.name
        for route in ruled_routes()
        if "project" in route.arguments
        and "badge" not in route.name  # A switch of its own opens a badge to anyone.
        and not all(isinstance(needed, Role) for needed in route.rule.methods.values())
    }
    assert ungoverned == set()


OUTSIDERS = ["stranger", "outside member", "outside token"]
INSIDERS = ["viewer", "contributor", "lead", "read token", "push token", "lead token"]


@pytest.mark.parametrize(
    ("kind", "is_public"),
    [(kind, False) for kind in [*OUTSIDERS, *INSIDERS, "administrator"]]
    + [(kind, True) for kind in OUTSIDERS],
)
def test_each_route_admits_exactly_whom_its_rule_names(project, other_project, kind, is_public):
    own = furnish(project)
    furnish(other_project)
    change_settings(project, OPERATOR, is_public=is_public)
    caller = make_caller(kind, project, other_project)
    faults = [
        f"{method} {route.name} {fault}"
        for route in ruled_routes()
        for method in METHODS
        for fault in faults_of(caller, route, method, route.url(own), is_public)
    ]
    assert faults == []


@pytest.mark.parametrize("kind", ["lead", "lead token"])
def test_another_projects_ids_find_nothing_under_ones_own_slug(project, other_project, kind):
    own, foreign = furnish(project), furnish(other_project)
    caller = make_caller(kind, project, other_project)
    tried = {}
    for route in ruled_routes():
        if "project" not in route.arguments or (caller.is_token and not route.is_api):
            continue
        keys = {route.key_of(argument) for argument in route.arguments} - {"project"}
        for key in (key for key in keys if own[key] != foreign[key]):
            for method in route.rule.methods.keys() - route.rule.creates:
                outcome, _, wrote = attempt(
                    caller.client, method, route.url(own | {key: foreign[key]}), route.rule.body
                )
                tried[f"{method} {route.name} with their {key}"] = (outcome, wrote)
    assert tried
    assert {what: got for what, got in tried.items() if got != (404, False)} == {}


def test_another_projects_run_cannot_be_pinned_as_a_baseline(project, other_project, lead_api):
    own, foreign = furnish(project), furnish(other_project)
    url = reverse("api-baseline", args=[project.slug, own["version"]])
    assert lead_api.put(url, {"run": foreign["run_id"]}, format="json").status_code in (400, 404)
    assert lead_api.put(url, {"run": own["run_id"] + 1}, format="json").status_code == 200


@pytest.mark.parametrize("kind", ["stranger", "lead", "lead token"])
def test_the_admin_admits_no_one_but_administrators(project, other_project, kind):
    caller = make_caller(kind, project, other_project)
    urls = {
        "/" + re.sub(r"\(\?P<app_label>.*?\)", "parity", route.pattern)
        for route in all_routes()
        if route.is_admin and route.name not in ("admin:login", "admin:logout")
    }
    urls = {re.sub(r"\(.*\)|<.*?>", "1", url).replace("^", "").replace("$", "") for url in urls}
    outcomes = {
        attempt(caller.client, method, url)[0] for url in urls for method in ("GET", "POST")
    }
    assert outcomes == {SIGN_IN}

"""What every API route inherits, tried on a route made for the purpose."""

import pytest
from django.http import Http404
from django.test import Client
from django.urls import include, path
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import APIView

from openclaw_site import urls
from parity.api import auth
from parity.api.base import ProjectAPIView
from parity.models import Role
from parity.services.errors import Conflict, Refused
from parity.services.rate_limits import RateLimiter
from runtime.formats.errors import InputError, LimitError
from tests.support.people import bearing

pytestmark = pytest.mark.urls(__name__)

URL = "/api/probe/atlas/"
ERRORS = {
    "input": (InputError("Cut off."), 400, "summary", "Cut off."),
    "limit": (LimitError("Too big."), 413, "summary", "Too big."),
    "refused": (Refused("Unknown.", "pack"), 400, "pack", "Unknown."),
    "conflict": (Conflict("Signed off."), 409, None, "Signed off."),
    "missing": (Http404("No baseline yet."), 404, None, "No baseline yet."),
    "nested": (ValidationError({"goal": {"id": ["Wrong."]}}), 400, "goal.id", "Wrong."),
}


class Probe(ProjectAPIView):
    roles = {"GET": Role.VIEWER, "POST": Role.LEAD}
    body_field = "summary"

    def get(self, request, **kwargs):
        if "error" in request.GET:
            raise ERRORS[request.GET["error"]][0]
        return Response({"project": self.project.slug, "actor": self.actor.name})

    post = delete = get


class Unruled(APIView):
    def get(self, request):
        return Response()


urlpatterns = [
    path("api/probe/<slug:project>/", Probe.as_view()),
    path("unruled/", Unruled.as_view()),
    path("", include(urls)),
]
handler500 = urls.handler500


@pytest.fixture(autouse=True)
def _fresh_minute(monkeypatch):
    monkeypatch.setattr(auth, "limiter", RateLimiter(clock=lambda: 615))


def cause(response):
    assert response["Content-Type"] == "application/json"
    assert set(response.json()) == {"code", "detail", "errors"}
    (error,) = response.json()["errors"]
    return response.status_code, error["field"], error["message"]


def test_a_token_in_use_costs_one_query(read_api, django_assert_num_queries):
    read_api.get(URL)
    with django_assert_num_queries(1):
        assert read_api.get(URL).json() == {"project": "atlas", "actor": "read-token (token)"}


def test_a_signed_in_member_acts_under_their_name(viewer_client):
    assert viewer_client.get(URL).json()["actor"] == "viewer"


def test_a_session_cannot_write_without_its_csrf_token(project, lead):
    client = Client(enforce_csrf_checks=True)
    client.force_login(lead)
    assert cause(client.post(URL))[0] == 403


def test_a_view_or_method_without_a_rule_is_refused(lead_api):
    refusal = (403, None, "This route declares no access rule.")
    assert cause(lead_api.delete(URL)) == cause(lead_api.get("/unruled/")) == refusal


@pytest.mark.parametrize("name", ERRORS)
def test_errors_name_the_field_and_the_cause(read_api, name):
    assert cause(read_api.get(URL, {"error": name})) == ERRORS[name][1:]


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Bearer é\0", "Basic abc"])
def test_a_missing_or_wrong_token_is_challenged(client, project, header):
    response = client.get(URL, HTTP_AUTHORIZATION=header)
    assert cause(response)[:2] == (401, "Authorization")
    assert response["WWW-Authenticate"] == "Bearer"


def test_too_low_a_scope_is_told_which_it_needs(push_api):
    assert cause(push_api.post(URL))[2] == "This needs a lead token; this one's scope is push."


def test_a_private_project_looks_like_one_that_does_not_exist(project, outsider_api):
    private = outsider_api.get(URL)
    project.delete()
    assert cause(private) == cause(outsider_api.get(URL))
    assert cause(private)[:2] == (404, "project")


def test_a_wrong_method_lists_the_right_ones(lead_api):
    response = lead_api.put(URL)
    assert cause(response)[0] == 405
    assert "POST" in response["Allow"]


def test_what_a_client_accepts_is_no_reason_to_refuse(read_api):
    assert read_api.get(URL, HTTP_ACCEPT="text/markdown").status_code == 200


def test_a_crash_answers_in_the_same_shape(read_api):
    read_api.raise_request_exception = False
    assert cause(read_api.get(URL, {"error": "not listed"}))[0] == 500


@pytest.mark.parametrize("url", ["/api/schema/", "/api/docs/"])
def test_the_schema_and_its_viewer_refuse_in_the_same_shape(client, url):
    assert cause(client.get(url))[0] == 401


def test_an_unknown_route_answers_in_json(push_api):
    assert cause(push_api.get("/api/v9/")) == (404, None, "No such route. /api/docs/ lists them.")


def test_a_push_without_its_last_slash_fails_and_says_so(push_api):
    response = push_api.post(URL.rstrip("/"))
    assert "Add a slash" in cause(response)[2]


def test_each_token_has_its_own_limit(read_api, push_api, settings):
    settings.API_RATE_LIMIT = 2
    assert [read_api.get(URL).status_code for _ in range(2)] == [200, 200]
    refused = read_api.get(URL)
    assert (cause(refused)[0], refused["Retry-After"]) == (429, "45")
    assert push_api.get(URL).status_code == 200


def test_wrong_tokens_are_limited_without_locking_out_right_ones(read_api, settings):
    settings.WRONG_TOKEN_LIMIT = 2
    assert [bearing(f"wrong{n}").get(URL).status_code for n in range(3)] == [401, 401, 429]
    assert read_api.get(URL).status_code == 200

"""The product's web server, plus the yardstick view and a header that counts queries."""

import os
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import path

from openclaw_site.serving.supervisor import listen
from openclaw_site.serving.web import run_web
from openclaw_site.urls import urlpatterns
from parity.models import Project

View = Callable[[HttpRequest], HttpResponse]


@login_required
def one_query(request: HttpRequest) -> HttpResponse:
    return HttpResponse(Project.objects.get(slug="atlas").name)


def count_queries(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        queries = []

        def count(execute: Callable[..., object], sql: str, *rest: object) -> object:
            queries.append(sql)
            return execute(sql, *rest)

        with connection.execute_wrapper(count):
            response = get_response(request)
        response["X-Queries"] = len(queries)
        return response

    return middleware


def serve(port: int) -> None:
    urlpatterns.insert(0, path("one-query/", one_query))
    settings.MIDDLEWARE.insert(0, f"{__name__}.count_queries")
    listener = listen("127.0.0.1", port).detach()
    run_web(listener, os.open(os.devnull, os.O_WRONLY), "127.0.0.1", demo=False)

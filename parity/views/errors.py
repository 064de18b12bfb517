"""Failures that no view caught: a page for people, and the API's usual JSON under /api/."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from parity.api.errors import error_response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return error_response(400, str(exception) or "The request could not be read.")
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return _database_unavailable(request)
    if request.path_info.startswith("/api/"):
        return error_response(500, "Something went wrong. The cause is in the server's log.")
    return defaults.server_error(request)


def _database_unavailable(request: HttpRequest) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return error_response(503, "The database is unavailable. Try again shortly.")
    # Without the request: its user and its messages are in the database.
    return HttpResponse(render_to_string("503.html"), status=503)

"""Failures that no view caught: a page for people, and the API's usual JSON under /api/."""

from django.http import HttpRequest, HttpResponse
from django.views import defaults

from parity.api.errors import error_response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return error_response(400, str(exception) or "The request could not be read.")
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return error_response(500, "Something went wrong. The cause is in the server's log.")
    return defaults.server_error(request)

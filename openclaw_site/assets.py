"""Static files, served from where they are installed, so there is nothing to collect."""

import hashlib
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile


class VersionedStorage(StaticFilesStorage):
    """Puts a digest of each file in its URL, so that a browser may keep it for ever."""

    def url(self, name: str | None) -> str:
        return super().url(name) + _version_query(name)


@cache
def _version_query(name: str | None) -> str:
    found = finders.find(name) if name else None
    if not found or not Path(found).is_file():
        return ""
    return f"?v={hashlib.sha256(Path(found).read_bytes()).hexdigest()[:12]}"


class AssetMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    def serve(self, static_file: StaticFile, request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = super().serve(static_file, request)
        if "v" in request.GET:
            response["Cache-Control"] = "public, max-age=31536000, immutable"
        if request.method == "GET" and response.status_code == 200:
            return GZipMiddleware(self.get_response).process_response(request, response)
        return response

"""The route to a server: its address, the proxy in between, and the connections."""

import ssl
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass

import httpx2

from runtime.failures import ProviderError
from runtime.failures.network import classify_exception
from runtime.failures.redaction import remember_secret
from runtime.formats.errors import InputError

CONNECT_SECONDS = 10.0
# Under the five seconds after which uvicorn, Node and llama.cpp hang up on an idle client.
_LIMITS = httpx2.Limits(max_connections=1, keepalive_expiry=4.0)


@dataclass(frozen=True, slots=True)
class Route:
    url: httpx2.URL
    proxy: httpx2.URL | None

    @classmethod
    def to(cls, address: str, setting: str, environ: Mapping[str, str]) -> "Route":
        """`setting` names where the address came from, for the message if it is wrong."""
        url = _parse(address, setting)
        return cls(url, _proxy_for(url, environ))

    def failure(self, error: BaseException) -> ProviderError:
        proxy = self.proxy.netloc.decode() if self.proxy else None
        return classify_exception(error, self.url.netloc.decode(), proxy)

    def ssl_context(self) -> ssl.SSLContext:
        # Loading the authorities takes longer than a hundred calls to a local server.
        if self.url.scheme == "http":
            return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            return httpx2.create_ssl_context()
        except OSError as error:
            raise InputError(f"SSL_CERT_FILE cannot be used: {error}.") from error


class Lanes(httpx2.AsyncBaseTransport):
    """One connection for each request in flight, reused when it is free.

    httpcore's own pool looks at every connection whenever a request starts or ends, so the cost
    of a call grows with the number in flight.
    """

    def __init__(self, route: Route) -> None:
        self._proxy = route.proxy
        self._ssl_context = route.ssl_context()
        self._all: list[httpx2.AsyncHTTPTransport] = []
        self._free: list[httpx2.AsyncHTTPTransport] = []

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        lane = self._free.pop() if self._free else self._open_lane()
        try:
            response = await lane.handle_async_request(request)
            try:
                await response.aread()
            finally:
                await response.aclose()
            return response
        finally:
            self._free.append(lane)

    async def aclose(self) -> None:
        for lane in self._all:
            await lane.aclose()

    def _open_lane(self) -> httpx2.AsyncHTTPTransport:
        lane = httpx2.AsyncHTTPTransport(self._ssl_context, limits=_LIMITS, proxy=self._proxy)
        self._all.append(lane)
        return lane


def _parse(address: str, setting: str) -> httpx2.URL:
    problem = InputError(f"{setting} must be an http:// or https:// URL.")
    try:
        url = httpx2.URL(address.strip())
    except httpx2.InvalidURL:
        raise problem from None
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise problem
    remember_secret(url.password)
    return url


def _proxy_for(url: httpx2.URL, environ: Mapping[str, str]) -> httpx2.URL | None:
    def setting(name: str) -> str:
        return environ.get(name.lower()) or environ.get(name, "")

    exempt = {"no": setting("NO_PROXY")}
    if urllib.request.proxy_bypass_environment(url.netloc.decode(), exempt):  # type: ignore[attr-defined]
        return None
    for name in (f"{url.scheme.upper()}_PROXY", "ALL_PROXY"):
        if address := setting(name):
            return _parse(address if "://" in address else f"http://{address}", name)
    return None

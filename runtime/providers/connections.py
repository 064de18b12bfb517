"""Carries the SDKs' requests over aiohttp.

Their default, httpcore, costs several times the CPU for each call, and more with every call in
flight. The SDKs' own aiohttp adapter reports a dropped connection as a timeout, and we must
name the true cause.
"""

import asyncio
import select
from base64 import b64encode
from typing import Any
from weakref import WeakSet

import aiohttp
import httpx2
from aiohttp.connector import Connection

from runtime.providers.transport import CONNECT_SECONDS, Route

# Under the five seconds after which uvicorn, Node and llama.cpp hang up on an idle client.
_KEEP_ALIVE_SECONDS = 4.0
_MAX_HEADER_BYTES = 100 * 1024


class Connections(httpx2.AsyncBaseTransport):
    def __init__(self, route: Route) -> None:
        self._proxy = _without_login(route.proxy) if route.proxy else None
        login = _proxy_login(route.proxy)
        # Inside a tunnel, a request's own headers are read by the server and not by the proxy.
        self._tunnel_headers, self._headers = (login, []) if route.is_tls else ([], login)
        self._ssl_context = route.ssl_context()
        self._session: aiohttp.ClientSession | None = None
        self._turnstile = asyncio.Lock()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._session = self._session or self._open()
        try:
            async with self._session.request(
                request.method,
                _without_login(request.url),  # httpx has already turned it into a header.
                headers=request.headers.multi_items() + self._headers,
                data=request.content,
                allow_redirects=False,
                proxy=self._proxy,
                proxy_headers=self._tunnel_headers,
            ) as reply:
                body = httpx2.ByteStream(await reply.read())
        except aiohttp.ConnectionTimeoutError:
            raise httpx2.ConnectTimeout("timed out") from None
        except aiohttp.ClientConnectorError as error:
            raise httpx2.ConnectError("could not connect") from error.__cause__
        except aiohttp.ClientOSError as error:
            raise httpx2.ReadError(str(error)) from error.__cause__
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(_in_words(error)) from None
        await self._wait_in_line()
        response = httpx2.Response(reply.status, headers=reply.raw_headers, stream=body)
        response.encoding = "utf-8"  # The SDKs decode errors, and raise on a wrong character set.
        return response

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()

    async def _wait_in_line(self) -> None:
        """Hand on replies one at a time, so that each caller's next request goes out at once.

        Otherwise replies that arrive together hold up each other's requests, and stay together.
        """
        async with self._turnstile:
            await asyncio.sleep(0)

    def _open(self) -> aiohttp.ClientSession:
        """A session belongs to an event loop, and a model may be opened before there is one."""
        pool = _Pool(
            ssl=self._ssl_context,
            limit=0,
            keepalive_timeout=_KEEP_ALIVE_SECONDS,
            resolver=aiohttp.ThreadedResolver(),
        )
        return aiohttp.ClientSession(
            connector=pool,
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # httpx does that.
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
        )


class _Pool(aiohttp.TCPConnector):
    """Skips a kept connection that the server has closed, though the event loop has not noticed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._used: WeakSet[object] = WeakSet()

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        while True:
            try:
                connection = await super().connect(*arguments, **options)
            except aiohttp.ClientConnectorError:
                raise
            except aiohttp.ClientError as error:
                # Only a proxy, asked for a tunnel, has had the chance to answer by now.
                raise httpx2.ProxyError(_in_words(error)) from None
            if connection.protocol in self._used and _is_readable(connection):
                connection.close()
            else:
                self._used.add(connection.protocol)
                return connection


def _is_readable(connection: Connection) -> bool:
    """All that can arrive on an idle connection is its end."""
    poll = select.poll()
    if connection.transport:
        poll.register(connection.transport.get_extra_info("socket"), select.POLLIN)
    return bool(poll.poll(0))


def _in_words(error: aiohttp.ClientError) -> str:
    """aiohttp's own words can hold the reply's headers, or a status that nobody sent."""
    match error:
        case aiohttp.ClientHttpProxyError():
            return f"{error.status} {error.message}"
        case aiohttp.ClientResponseError():
            return "the answer was not valid HTTP"
        case aiohttp.ClientPayloadError():
            return "the answer was cut short"
    return "the connection was closed"


def _without_login(url: httpx2.URL) -> str:
    return str(url.copy_with(userinfo=b"") if url.userinfo else url)


def _proxy_login(proxy: httpx2.URL | None) -> list[tuple[str, str]]:
    """aiohttp would take this from the URL, but raises on a password outside Latin-1."""
    if proxy is None or not proxy.userinfo:
        return []
    login = b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    return [("Proxy-Authorization", f"Basic {login}")]

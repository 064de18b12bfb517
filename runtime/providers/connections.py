"""Carries the SDKs' requests over aiohttp.

Their default, httpcore, costs several times the CPU for each call, and more with every call in
flight. The SDKs' own aiohttp adapter reports a dropped connection as a timeout, and we must
name the true cause.
"""

import aiohttp
import httpx2

from runtime.providers.transport import CONNECT_SECONDS, Route

# Under the five seconds after which uvicorn, Node and llama.cpp hang up on an idle client.
_KEEP_ALIVE_SECONDS = 4.0
_MAX_HEADER_BYTES = 100 * 1024


class Connections(httpx2.AsyncBaseTransport):
    def __init__(self, route: Route) -> None:
        self._proxy = str(route.proxy) if route.proxy else None
        self._ssl_context = route.ssl_context()
        self._session: aiohttp.ClientSession | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._session = self._session or self._open()
        # httpx has already turned any name and password into a header.
        url = request.url.copy_with(userinfo=b"") if request.url.userinfo else request.url
        try:
            async with self._session.request(
                request.method,
                str(url),
                headers=request.headers.multi_items(),
                data=request.content,
                allow_redirects=False,
                proxy=self._proxy,
            ) as reply:
                body = httpx2.ByteStream(await reply.read())
                return httpx2.Response(reply.status, headers=reply.raw_headers, stream=body)
        except aiohttp.ClientHttpProxyError as error:
            raise httpx2.ProxyError(f"{error.status} {error.message}") from None
        except aiohttp.ConnectionTimeoutError:
            raise httpx2.ConnectTimeout("timed out") from None
        except aiohttp.ClientConnectorError as error:
            raise httpx2.ConnectError("could not connect") from error.__cause__
        except aiohttp.ClientResponseError:
            raise httpx2.RemoteProtocolError("the answer was not HTTP") from None
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(str(error)) from error.__cause__

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()

    def _open(self) -> aiohttp.ClientSession:
        """A session belongs to an event loop, and a model may be opened before there is one."""
        connector = aiohttp.TCPConnector(
            ssl=self._ssl_context,
            limit=0,
            keepalive_timeout=_KEEP_ALIVE_SECONDS,
            resolver=aiohttp.ThreadedResolver(),
        )
        return aiohttp.ClientSession(
            connector=connector,
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # httpx does that.
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
        )

"""Classifies a request that got no answer, by the exception at the root of it."""

import re
import socket
import ssl
from collections.abc import Iterator

import httpx2

from runtime.failures.kinds import Failure, FailureKind, ProviderError


def classify_exception(error: BaseException, host: str, proxy: str | None = None) -> ProviderError:
    """`proxy` is the host of the proxy in use: it is the only host that we connect to."""
    causes = list(_causes(error))
    kind, retryable = _kind(causes, proxied=proxy is not None)
    words = next((str(cause) for cause in reversed(causes) if str(cause)), type(error).__name__)
    if kind is FailureKind.TIMEOUT:
        words = "timed out"
    route = f"{host} through the proxy {proxy}" if proxy else host
    return ProviderError(Failure.of(kind, f"No reply from {route}: {words}", retryable=retryable))


def _kind(causes: list[BaseException], proxied: bool) -> tuple[FailureKind, bool]:
    def find(*kinds: type[BaseException]) -> BaseException | None:
        return next((cause for cause in causes if isinstance(cause, kinds)), None)

    if refusal := find(httpx2.ProxyError):
        return FailureKind.PROXY, bool(re.match(r"50[234]\b", str(refusal)))
    # A handshake that is cut short, or is still waiting for bytes, is not about certificates.
    dropped = (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError, ssl.SSLWantReadError)
    if any(isinstance(c, ssl.SSLError) and not isinstance(c, dropped) for c in causes):
        return FailureKind.TLS, False
    if proxied and find(httpx2.ConnectError, httpx2.ConnectTimeout):
        return FailureKind.PROXY, False
    if isinstance(lookup := find(socket.gaierror), socket.gaierror):
        return FailureKind.DNS, lookup.errno == socket.EAI_AGAIN
    if find(httpx2.TimeoutException, TimeoutError):
        return FailureKind.TIMEOUT, True
    if find(httpx2.NetworkError, httpx2.RemoteProtocolError, httpx2.DecodingError, OSError):
        return FailureKind.CONNECTION, True
    return FailureKind.UNKNOWN, False


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Outermost first. httpcore, which carries OAuth refreshes, keeps a cause as an argument."""
    pending, seen = [error], set()
    while pending:
        cause = pending.pop(0)
        if id(cause) not in seen:
            seen.add(id(cause))
            yield cause
            inner = (cause.__cause__, *cause.args, *getattr(cause, "exceptions", ()))
            pending.extend(each for each in inner if isinstance(each, BaseException))

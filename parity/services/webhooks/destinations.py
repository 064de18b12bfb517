"""Where a webhook may go. Nothing here opens a connection, and no message repeats the URL."""

import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

Resolver = Callable[[str], Sequence[str]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Internal, though `is_global` says otherwise in some or all versions of Python: the IETF's
# protocol assignments, Azure's host agent, and 6to4 tunnels.
_ALSO_INTERNAL = tuple(map(ip_network, ("192.0.0.0/24", "168.63.129.16/32", "2002::/16")))


class BadDestination(Exception):
    """A URL that trying again cannot fix."""


@dataclass(frozen=True)
class Destination:
    host: str
    addresses: tuple[str, ...]
    """Connect to these, never to the name: its next answer could be a different one."""


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def check(url: str, resolver: Resolver, allow_private: bool) -> Destination:
    """The addresses that `url` may be sent to. A failed look-up raises `OSError`."""
    host = _host_of(url)
    addresses = tuple(dict.fromkeys(resolver(host)))
    if not allow_private and not all(is_public(ip_address(each)) for each in addresses):
        raise BadDestination(
            "This leads to a private address. The server's operator can allow those by setting "
            "OPENCLAW_PARITY_WEBHOOKS_ALLOW_PRIVATE=1."
        )
    return Destination(host, addresses)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    internal = any(address in network for network in _ALSO_INTERNAL)
    return address.is_global and not address.is_multicast and not internal


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        usable = host and _is_http(parts) and url.isprintable() and " " not in url
    except ValueError:
        usable = False
    if not usable:
        raise BadDestination("Give a whole URL that starts with https:// or http://.")
    if parts.username is not None:
        raise BadDestination("A user name and password cannot be part of the URL.")
    return host


def _is_http(parts: SplitResult) -> bool:
    return parts.scheme in ("http", "https") and parts.port != 0

"""The names under which the installation answers."""

import re
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ORIGIN = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?")


def public_origin(url: str) -> str:
    origin = url.strip().lower().rstrip("/")
    if origin and not ORIGIN.fullmatch(origin):
        raise ImproperlyConfigured(
            "OPENCLAW_PARITY_PUBLIC_URL must look like https://parity.example.com, with no path."
        )
    return origin


def allowed_hosts(origin: str, others: list[str]) -> list[str]:
    names = [urlsplit(origin).hostname or "", *others]
    return LOOPBACK_HOSTS + [url_host(name.strip()) for name in names if name.strip()]


def url_host(host: str) -> str:
    """A host as a URL spells it: an IPv6 address goes in brackets."""
    return f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host

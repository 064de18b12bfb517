"""Reading settings whose mistakes would otherwise surface much later, as a traceback."""

import math
import os
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured
from kombu.utils.url import parse_url

Number = TypeVar("Number", int, float)


def positive(name: str, default: Number) -> Number:
    text = os.environ.get(name)
    try:
        value = type(default)(text) if text else default
    except ValueError:
        value = 0
    if not 0 < value < math.inf:
        raise ImproperlyConfigured(f"{name} must be a positive number such as {default:g}.")
    return value


def redis_url(url: str) -> str:
    try:
        usable = not url or parse_url(url)["transport"] in ("redis", "rediss", "redis+socket")
    except ValueError:
        usable = False
    if not usable:
        raise ImproperlyConfigured(
            "REDIS_URL must look like redis://:PASSWORD@HOST:PORT/0, or rediss://… for TLS."
        )
    return url

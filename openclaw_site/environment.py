"""Reading settings whose mistakes would otherwise surface much later, as a traceback."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured
from kombu.utils.url import parse_url

Number = TypeVar("Number", int, float)


def positive(name: str, default: Number, *, or_zero: bool = False) -> Number:
    text = os.environ.get(name)
    with suppress(ValueError):
        value = type(default)(text) if text else default
        if 0 < value < math.inf or (or_zero and value == 0):
            return value
    zero = ", or 0 to turn it off" if or_zero else ""
    raise ImproperlyConfigured(f"{name} must be a positive number such as {default:g}{zero}.")


def folder(name: str) -> str:
    path = os.environ.get(name, "")
    if path and not Path(path).is_dir():
        raise ImproperlyConfigured(f"{name} must name a folder, and {path} is not one.")
    return path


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

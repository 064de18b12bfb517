"""Connection settings for the two supported databases."""

from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from openclaw_site.home import private_file

SQLITE_OPTIONS = {
    # A deferred transaction that starts to write fails at once instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    # FULL: a push that was acknowledged survives a power cut too.
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
}
POSTGRESQL_OPTIONS = {"connect_timeout": 5}
OPTIONS_BY_SCHEME: dict[str, dict[str, Any]] = {
    "sqlite": SQLITE_OPTIONS,
    "postgres": POSTGRESQL_OPTIONS,
    "postgresql": POSTGRESQL_OPTIONS,
}


def database_settings(url: str, home: Path) -> dict[str, Any]:
    if url:
        options = OPTIONS_BY_SCHEME.get(url.partition("://")[0])
        database = _parse(url) if options else {}
    else:
        options = SQLITE_OPTIONS
        path = private_file(home / "parity.sqlite3")
        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}
    if not options or database.get("NAME") in (None, "", ":memory:"):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:PORT/NAME or "
            "sqlite:////PATH, with special characters in the password percent-encoded."
        )
    return {
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
        **database,
        "OPTIONS": options | database.get("OPTIONS", {}),
    }


def _parse(url: str) -> dict[str, Any]:
    try:
        return dict(environ.Env.db_url_config(url))
    except ValueError:
        # The parser's own message can quote the password.
        return {}

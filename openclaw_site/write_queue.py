"""SQLite's writers, served in turn.

SQLite does not queue those who wait for its one write lock: each sleeps and tries again, so under
load an unlucky request can lose every race until it times out. Here they line up at a file lock,
and only the first in line competes. Nobody holds that lock once their transaction has begun.
"""

import fcntl
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


def queue_writers(connection: BaseDatabaseWrapper, **_: object) -> None:
    """Receives `connection_created`."""
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    database = context["connection"]
    if database.connection.in_transaction or not sql.lstrip().startswith(WRITES):
        return execute(sql, params, many, context)
    with Path(f"{database.settings_dict['NAME']}-queue").open("ab", buffering=0) as line:
        fcntl.flock(line, fcntl.LOCK_EX)
        return execute(sql, params, many, context)

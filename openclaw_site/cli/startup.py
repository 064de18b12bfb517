"""Setting Django up, for the commands that need the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from runtime.formats.errors import InputError

MIGRATION_LOCK_ID = 0x0C1A_9A21


def load_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.environ["DJANGO_SETTINGS_MODULE"] = "openclaw_site.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from error


def open_database() -> None:
    """Set Django up and bring the tables up to date. Safe in several processes at once."""
    load_django()

    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    with setup_lock():
        try:
            executor = MigrationExecutor(connection)
        except DatabaseError as error:
            raise _unusable(error) from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def setup_lock() -> Iterator[None]:
    """Admits one process of the installation at a time, on whichever machine it runs."""
    from django.conf import settings
    from django.db import DatabaseError, connection
    from filelock import FileLock

    with FileLock(settings.DATA_HOME / "setup.lock"):
        try:
            connection.ensure_connection()
        except DatabaseError as error:
            raise _unusable(error) from error
        try:
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_ID])
            yield
        finally:
            # Ending the session releases the advisory lock, and leaves nothing for a fork to share.
            connection.close()


def _unusable(error: Exception) -> InputError:
    from django.db import connection

    name = connection.settings_dict["NAME"]
    return InputError(f"The database {name} cannot be opened: {str(error).strip()}")

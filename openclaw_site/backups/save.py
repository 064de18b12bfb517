"""Writing a backup while the installation runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from openclaw_site.backups.archive import (
    FORMAT_VERSION,
    Header,
    Row,
    Table,
    read_header,
    write_archive,
)
from openclaw_site.backups.tables import columns_of, tables_at, to_json
from runtime.formats.errors import InputError


def save_backup(path: Path) -> None:
    """Never migrates, so it is safe to run just before or after an upgrade."""
    _refuse_to_replace_other_files(path)
    try:
        with _snapshot():
            migrations = _applied_migrations()
            header = Header(
                format="openclaw-parity-backup",
                version=FORMAT_VERSION,
                created_at=timezone.now().isoformat(),
                migrations=migrations,
            )
            write_archive(path, header, _entries(migrations))
    except DatabaseError as error:
        raise InputError(f"The database cannot be read: {str(error).strip()}") from error


def _refuse_to_replace_other_files(path: Path) -> None:
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is_backup(path))):
        raise InputError(f"{path} exists and is not a backup, so it was left alone.")


def _is_backup(path: Path) -> bool:
    try:
        read_header(path)
    except InputError:
        return False
    return True


@contextmanager
def _snapshot() -> Iterator[None]:
    """One view of every table, which keeps no writer waiting."""
    on_sqlite = connection.vendor == "sqlite"
    transaction.set_autocommit(False)
    try:
        with connection.cursor() as cursor:
            cursor.execute(
                "BEGIN DEFERRED"
                if on_sqlite
                else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
            )
        yield
    finally:
        connection.close()


def _applied_migrations() -> list[tuple[str, str]]:
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    name = connection.settings_dict["NAME"]
    if not applied:
        raise InputError(
            f"There is nothing to back up in {name}. "
            "Set OPENCLAW_PARITY_HOME or DATABASE_URL as the server has them."
        )
    if not set(applied) <= set(loader.graph.nodes):
        raise InputError(f"{name} belongs to a newer OpenClaw Parity. Back it up with that one.")
    return applied


def _entries(migrations: list[tuple[str, str]]) -> Iterator[Table | Row]:
    for label, model in tables_at(migrations).items():
        columns = columns_of(model)
        names = [column.attname for column in columns]
        yield Table(model=label, columns=names)
        holds_files = any(isinstance(column, models.BinaryField) for column in columns)
        rows = model._base_manager.order_by("pk").values_list(*names)
        for row in rows.iterator(chunk_size=4 if holds_files else 100):
            yield [to_json(value) for value in row]

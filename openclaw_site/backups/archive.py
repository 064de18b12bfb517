"""The backup file: gzipped JSON lines.

A header comes first. Each table is then an object that names its columns, followed by one array
a row. The gzip trailer's checksum and length show whether the file is whole.
"""

import gzip
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel, ValidationError

from runtime.formats.errors import InputError

FORMAT_VERSION = 1
MAX_HEADER_BYTES = 1 << 20

Row = list[Any]


class Header(BaseModel, frozen=True):
    format: Literal["openclaw-parity-backup"]
    version: int
    created_at: str
    migrations: list[tuple[str, str]]


class Table(BaseModel, frozen=True):
    model: str
    columns: list[str]


def write_archive(path: Path, header: Header, entries: Iterable[Table | Row]) -> None:
    """The file appears whole or not at all, readable by its owner alone."""
    try:
        with _replacing(path) as file, gzip.GzipFile("", "wb", 3, file) as archive:
            archive.write(_line(header))
            archive.writelines(map(_line, entries))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error


def read_header(path: Path) -> Header:
    with _reading(path) as archive:
        try:
            header = Header.model_validate_json(archive.readline(MAX_HEADER_BYTES))
        except (gzip.BadGzipFile, ValidationError) as error:
            raise InputError(f"{path}: not an OpenClaw Parity backup.") from error
    if header.version > FORMAT_VERSION:
        raise written_by_newer_version(path)
    return header


def check_whole(path: Path) -> None:
    with _reading(path) as archive:
        while archive.read(1 << 20):
            pass


def read_entries(path: Path) -> Iterator[Table | Row]:
    with _reading(path) as archive:
        archive.readline()
        for line in archive:
            yield json.loads(line) if line.startswith(b"[") else Table.model_validate_json(line)


def written_by_newer_version(path: Path) -> InputError:
    return InputError(f"{path}: written by a newer OpenClaw Parity. Upgrade, then try again.")


def _line(entry: BaseModel | Row) -> bytes:
    content = entry.model_dump() if isinstance(entry, BaseModel) else entry
    return json.dumps(content, separators=(",", ":")).encode() + b"\n"


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def _reading(path: Path) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.open(path) as archive:
            yield archive
    except InputError:
        raise
    except (EOFError, zlib.error, gzip.BadGzipFile, ValueError) as error:
        raise InputError(f"{path}: the backup is damaged or cut off.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error

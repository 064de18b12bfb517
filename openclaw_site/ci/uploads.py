"""The files of one push. All are read and checked before any is sent."""

import glob
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from runtime.formats.errors import InputError
from runtime.formats.fields import storable
from runtime.formats.junit import SuiteName, read_junit
from runtime.formats.limits import read_limited
from runtime.formats.summary_reader import read_summary


@dataclass(frozen=True)
class Upload:
    """One request."""

    label: str
    route: str
    form_field: str
    files: list[tuple[str, bytes]]
    query: Mapping[str, str] = field(default_factory=dict)


def run_upload(role: str, path: Path, query: Mapping[str, str]) -> Upload:
    data = read_limited(path)
    read_summary(data, str(path))
    return Upload(role, "runs/", "summary", [(storable(path.name), data)], {"role": role, **query})


def suite_uploads(arguments: Iterable[str]) -> list[Upload]:
    """One upload for each suite, however many `NAME=FILE` arguments name it."""
    reports: dict[SuiteName, dict[bytes, str]] = {}
    for argument in arguments:
        name, _, pattern = argument.partition("=")
        if name not in list(SuiteName) or not pattern:
            raise InputError(
                f"--suite {argument!r} must be NAME=FILE, with NAME one of {', '.join(SuiteName)}."
            )
        files = reports.setdefault(SuiteName(name), {})
        for path in _expand(pattern):
            data = read_limited(path)
            read_junit(data, str(path))
            # As on the server, the same bytes twice are one file.
            files.setdefault(data, storable(path.name))
    return [
        Upload(suite, f"suites/{suite}/", "report", [(name, data) for data, name in files.items()])
        for suite, files in reports.items()
    ]


def _expand(pattern: str) -> list[Path]:
    """The shell expands neither ~ nor * after `NAME=`."""
    # Path's own methods raise on an unknown user, an overlong name or an absolute pattern.
    path = os.path.expanduser(pattern)  # noqa: PTH111
    matches = [] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
    return [Path(match) for match in matches or [path]]

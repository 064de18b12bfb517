"""The files of one push. All are read and checked before any is sent."""

import glob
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
    paths: dict[SuiteName, dict[Path, Path]] = {}
    for argument in arguments:
        name, _, pattern = argument.partition("=")
        if name not in list(SuiteName) or not pattern:
            raise InputError(
                f"--suite {argument!r} must be NAME=FILE, with NAME one of {', '.join(SuiteName)}."
            )
        paths.setdefault(SuiteName(name), {}).update({p.resolve(): p for p in _expand(pattern)})
    return [
        Upload(suite, f"suites/{suite}/", "report", [_report(path) for path in found.values()])
        for suite, found in paths.items()
    ]


def _expand(pattern: str) -> list[Path]:
    """The shell expands neither ~ nor * after `NAME=`."""
    path = Path(pattern).expanduser()
    if path.exists():
        return [path]
    # Path.glob takes no absolute pattern.
    return [Path(match) for match in sorted(glob.glob(str(path), recursive=True))] or [path]  # noqa: PTH207


def _report(path: Path) -> tuple[str, bytes]:
    data = read_limited(path)
    read_junit(data, str(path))
    return storable(path.name), data

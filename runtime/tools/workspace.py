"""Keeps paths inside the workspace."""

import os
from collections.abc import Iterator
from pathlib import Path

from runtime.tools.base import ToolContext, ToolDenied, ToolError

# Where the sandbox shows the workspace. File tools take such paths too, as `exec` prints them.
MOUNT_POINT = Path("/workspace")
UNSEARCHED = frozenset({".git", ".venv", "node_modules", "__pycache__"})


def locate(path: str, context: ToolContext) -> Path:
    """Follow every link in `path`, and refuse it unless it ends up in the workspace."""
    if "\0" in path:
        raise ToolError("A path cannot hold a null character.")
    given = Path(path)
    if given.is_relative_to(MOUNT_POINT) and not given.is_relative_to(context.workspace):
        given = given.relative_to(MOUNT_POINT)
    target = Path(os.path.realpath(context.workspace / given))
    if not target.is_relative_to(context.workspace):
        raise ToolDenied(f"{path} is outside the workspace. Give a path relative to it.")
    if target == context.protected:
        raise ToolDenied(f"{path} is this conversation's session file.")
    return target


def locate_existing(path: str, context: ToolContext) -> Path:
    target = locate(path, context)
    if not target.exists():
        raise ToolError(f"{path} does not exist. Use `list` to see what does.")
    return target


def locate_file(path: str, context: ToolContext) -> Path:
    target = locate_existing(path, context)
    if target.is_dir():
        raise ToolError(f"{path} is a folder. Use `list` to see what it holds.")
    if not target.is_file():
        raise ToolError(f"{path} is not a regular file.")
    return target


def walk(start: Path, context: ToolContext) -> Iterator[Path]:
    """Everything under `start`, shallowest first, without following links."""
    if not start.is_dir():
        yield start
        return
    folders = [start]
    for folder in folders:
        try:
            entries = sorted(folder.iterdir())
        except PermissionError:
            continue
        for entry in entries:
            if entry != context.protected:
                yield entry
            if entry.is_dir() and not entry.is_symlink() and entry.name not in UNSEARCHED:
                folders.append(entry)

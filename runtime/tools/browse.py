"""`list`, `search` and `workspace_info`. A tree can be any size, so they work in a thread."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from runtime.messages import ToolSpec
from runtime.tools.base import Arguments, Tool, ToolContext, ToolError, parameters, string
from runtime.tools.files import load
from runtime.tools.workspace import locate_existing, walk

MAX_LINES = 300
MAX_MATCH_LENGTH = 200
MAX_COUNTED = 10_000
FOLDER = string("Folder within the workspace; all of it by default")


def _first_lines(lines: Iterator[str], if_none: str) -> str:
    shown = list(islice(lines, MAX_LINES))
    if next(lines, None) is not None:
        shown.append(f"[Only the first {MAX_LINES} are shown: narrow the request]")
    return "\n".join(shown) or if_none


def _names(start: Path, context: ToolContext) -> Iterator[str]:
    for entry in walk(start, context):
        mark = "@" if entry.is_symlink() else "/" if entry.is_dir() else ""
        yield f"{entry.relative_to(context.workspace)}{mark}"


def _matches(query: str, start: Path, context: ToolContext) -> Iterator[str]:
    for entry in walk(start, context):
        if entry.is_symlink() or not entry.is_file():
            continue
        name = str(entry.relative_to(context.workspace))
        try:
            text = load(entry, name)
        except (ToolError, OSError):
            continue  # Binary, huge or unreadable.
        for number, line in enumerate(text.split("\n"), start=1):
            if (found := line.lower().find(query)) >= 0:
                left = max(0, found - MAX_MATCH_LENGTH // 2)
                yield f"{name}:{number}: {line[left : left + MAX_MATCH_LENGTH].strip()}"


def _describe(context: ToolContext) -> str:
    entries = list(islice(walk(context.workspace, context), MAX_COUNTED))
    sizes = [e.stat().st_size for e in entries if not e.is_symlink() and e.is_file()]
    bound = "at least " if len(entries) == MAX_COUNTED else ""
    return f"Files in the workspace: {bound}{len(sizes)}. Bytes: {bound}{sum(sizes)}."


async def _list(arguments: Arguments, context: ToolContext) -> str:
    start = locate_existing(arguments.get("path", "."), context)
    return await asyncio.to_thread(_first_lines, _names(start, context), "(empty)")


async def _search(arguments: Arguments, context: ToolContext) -> str:
    start = locate_existing(arguments.get("path", "."), context)
    matches = _matches(arguments["query"].lower(), start, context)
    return await asyncio.to_thread(_first_lines, matches, "No matches.")


async def _workspace_info(arguments: Arguments, context: ToolContext) -> str:
    return await asyncio.to_thread(_describe, context)


LIST = Tool(
    ToolSpec("list", "List files and folders, at every depth.", parameters({}, {"path": FOLDER})),
    _list,
    mutating=False,
)
SEARCH = Tool(
    ToolSpec(
        "search",
        "Find the lines in files that contain some text, ignoring case.",
        parameters({"query": string("Plain text, not a pattern")}, {"path": FOLDER}),
    ),
    _search,
    mutating=False,
)
WORKSPACE_INFO = Tool(
    ToolSpec("workspace_info", "Count the workspace's files and their size.", parameters({})),
    _workspace_info,
    mutating=False,
)

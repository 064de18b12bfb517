"""Markdown in which users' and models' text stays text."""

import html
import re
from collections.abc import Iterable, Sequence

from parity.gate.words import one_line

# Inline markup, then what GitHub links by itself, then what opens a block at a line's start.
_MARKUP = re.compile(r"[\\`*\[\]|~#$]|(?<!\w)_+|_+(?!\w)|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escape(text: str) -> str:
    """`text` on one line, with no markup, HTML, link or mention in force."""
    line = _MARKUP.sub(lambda found: "".join(f"\\{mark}" for mark in found[0]), one_line(text))
    line = _LIST_NUMBER.sub(r"\1\\\2", line)
    # A zero-width space keeps a pull-request comment from notifying whoever is named.
    return html.escape(line, quote=False).replace("@", "@&#8203;")


def code(text: str) -> str:
    """A code span, for use outside tables."""
    line = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of plain-text cells. It escapes them itself."""
    lines = [map(escape, header), ["---"] * len(header), *(map(escape, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def bullets(items: Iterable[str]) -> str:
    """A list of plain-text items. It escapes them itself."""
    return "\n".join(f"- {escape(item)}" for item in items)

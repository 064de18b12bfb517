"""Finds what a check looks for in a model's text, however the model has dressed it."""

import re

_EMPHASIS = re.compile(r"[*`\"“”]|(?<!\w)_+|_+(?!\w)")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)]\s", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_AFTERTHOUGHT = re.compile(r"\s*(?:$|[.,!;(–—✅✔]|- |because\b)")


def _folded(text: str) -> str:
    # Markdown writers escape underscores, and some models use non-breaking hyphens.
    return " ".join(text.replace("\\_", "_").replace("\u2011", "-").casefold().split())


def contains(text: str, phrase: str) -> bool:
    """Ignores case and spacing. A number is never found inside a longer one."""
    text, phrase = _folded(text), _folded(phrase)
    at = text.find(phrase)
    while at >= 0:
        if not _splits_number(text, at) and not _splits_number(text, at + len(phrase)):
            return True
        at = text.find(phrase, at + 1)
    return False


def _splits_number(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isdigit()


def words(text: str) -> list[str]:
    """Ignores case, punctuation and the numbering of a list."""
    return re.findall(r"[^\W_]+", _LIST_NUMBER.sub("", text).casefold())


def states(reply: str, statement: str) -> bool:
    """Whether the reply says this as a line or sentence of its own, not as a mention."""
    wanted = _bare(statement).rstrip(".!")
    sentences = (_bare(part) for part in (*reply.splitlines(), *_SENTENCE_END.split(reply)))
    return any(s.startswith(wanted) and _AFTERTHOUGHT.match(s, len(wanted)) for s in sentences)


def _bare(text: str) -> str:
    text = _folded(_EMPHASIS.sub("", _LIST_NUMBER.sub("", text)))
    return text.replace(": ", ":").lstrip("-#>•✅✔ ")

"""The phrases from which stops and fake successes are inferred.

They are OpenClaw's, kept so that both gates give the same figures. They misfire (a good report
may propose "a timeout scenario"), so a match always carries the words around it.
"""

import re
from dataclasses import dataclass

CONTEXT_CHARACTERS = 60


def _any_of(*, anywhere: tuple[str, ...], whole_words: tuple[str, ...]) -> re.Pattern[str]:
    # ASCII word boundaries, as in JavaScript: "発生timeoutです" holds the word "timeout".
    pattern = rf"{'|'.join(anywhere)}|\b(?:{'|'.join(whole_words)})\b"
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


STOP = _any_of(
    anywhere=("incomplete turn", "did not continue"),
    whole_words=("timed out", "timeout", "stopped", "blocked", "abandoned"),
)
SUSPECT = _any_of(
    anywhere=("incomplete turn", "did not continue", "error occurred", "an error was"),
    whole_words=("timed out", "timeout", "failed to", "could not", "unable to"),
)


@dataclass(frozen=True)
class Match:
    before: str
    words: str
    after: str

    @property
    def in_context(self) -> str:
        return " ".join(f"{self.before}{self.words}{self.after}".split())


def find(phrases: re.Pattern[str], text: str) -> Match | None:
    found = phrases.search(text)
    if found is None:
        return None
    start, end = found.start() - CONTEXT_CHARACTERS, found.end() + CONTEXT_CHARACTERS
    return Match(
        before=("…" if start > 0 else "") + text[max(start, 0) : found.start()],
        words=found[0],
        after=text[found.end() : end] + ("…" if end < len(text) else ""),
    )

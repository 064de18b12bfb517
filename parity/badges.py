"""A release's status as an SVG image."""

from dataclasses import dataclass

from django.template.loader import render_to_string

from parity.gate.release.goals import ReleaseStatus
from parity.gate.words import shorten
from parity.models import Project, Release

# White text has a contrast of at least 4.5 to 1 on each.
_LABEL, _NEUTRAL, _NOTE = "#3b4252", "#667085", "#6941c6"
_LOOKS = {
    ReleaseStatus.READY: ("✓ ready", "#1a7f37"),
    ReleaseStatus.BLOCKED: ("✕ blocked", "#c4232d"),
    ReleaseStatus.WAITING: ("○ waiting", "#946200"),
}
_PADDING = 7
_MOST_CHARACTERS = 40


@dataclass(frozen=True)
class Segment:
    text: str
    colour: str
    left: int

    @property
    def text_width(self) -> int:
        """About what 11-pixel Verdana needs. The image stretches whatever font it gets to fit."""
        return round(sum(map(_advance, self.text)))

    @property
    def text_left(self) -> int:
        return self.left + _PADDING

    @property
    def width(self) -> int:
        return self.text_width + 2 * _PADDING


def draw_badge(project: Project, release: Release | None) -> str:
    if release is None:
        parts = [("parity", _LABEL), ("no releases", _NEUTRAL)]
    else:
        label = f"parity {shorten(release.version, _MOST_CHARACTERS)}"
        parts = [(label, _LABEL), _LOOKS[ReleaseStatus(release.status)]]
    notes = {"mock accepted": release and release.accept_mock, "demo data": project.is_demo}
    if note := ", ".join(note for note, applies in notes.items() if applies):
        parts.append((note, _NOTE))
    segments, width = [], 0
    for text, colour in parts:
        segments.append(Segment(text, colour, width))
        width += segments[-1].width
    description = ": ".join(text.lstrip("✓✕○ ") for text, _ in parts)
    context = {"segments": segments, "width": width, "description": description}
    return render_to_string("badge.svg", context)


def _advance(character: str) -> float:
    if character in " .,:-fijlrt":
        return 3.9
    return 10.0 if character in "mwMW@…✓✕○" else 6.8

"""The four metrics, laid out to be shown side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from parity.gate.metrics import Rate
from parity.gate.words import percent

FAKE_SUCCESSES = "fakeSuccessCount"
_FRACTIONS = {
    Rate.COMPLETION: ("passedTrials", "scoredTrials"),
    Rate.STOP: ("unintendedStopCount", "scoredTrials"),
    Rate.VALID_CALL: ("validToolCallCount", "toolCallCount"),
}

Metrics = Mapping[str, Any]


@dataclass(frozen=True)
class Figure:
    side: str
    text: str
    note: str = ""
    share: float | None = None
    interval: str = ""


@dataclass(frozen=True)
class Tile:
    key: str
    label: str
    figures: tuple[Figure, ...]
    change: str = ""
    tone: str = "muted"


def metric_tiles(by_side: Mapping[str, Metrics], statistics: Metrics | None = None) -> list[Tile]:
    """With two sides, the first is the candidate."""
    tiles = []
    for rate, (count, out_of) in _FRACTIONS.items():
        figures = tuple(
            Figure(
                side,
                percent(each[rate]),
                f"{each[count]:,} of {each[out_of]:,}",
                each[rate],
                _interval(each, rate),
            )
            if each[out_of]
            else Figure(side, "–", "nothing scored")
            for side, each in by_side.items()
        )
        change, tone = _change(rate, figures)
        if tone != "muted" and _may_be_noise(rate, statistics):
            change, tone = f"{change}, which may be noise", "muted"
        tiles.append(Tile(rate, rate.label.capitalize(), figures, change, tone))
    fakes = tuple(Figure(side, f"{each[FAKE_SUCCESSES]:,}") for side, each in by_side.items())
    total = sum(each[FAKE_SUCCESSES] for each in by_side.values())
    verdict = ("Must be 0", "bad") if total else ("None found", "muted")
    return [*tiles, Tile(FAKE_SUCCESSES, "Fake-success count", fakes, *verdict)]


def _interval(metrics: Metrics, rate: Rate) -> str:
    ends = metrics.get("intervals", {}).get(rate)
    return f"{ends[0] * 100:.0f}–{ends[1]:.0%}" if ends else ""


def _may_be_noise(rate: Rate, statistics: Metrics | None) -> bool:
    difference = statistics and statistics["rates"].get(rate)
    return bool(difference and difference["interval"][0] < 0 < difference["interval"][1])


def _change(rate: Rate, figures: tuple[Figure, ...]) -> tuple[str, str]:
    shares = [figure.share for figure in figures if figure.share is not None]
    if len(shares) != 2:
        return "", "muted"
    points = 100 * (shares[0] - shares[1])
    if not points:
        return "Same as the baseline", "muted"
    figure = f"{round(abs(points), 1):g}"
    size = {"0": "Under 0.1 points", "1": "1 point"}.get(figure, f"{figure} points")
    better = (points > 0) == rate.higher_is_better
    return f"{size} {'better' if better else 'worse'}", "good" if better else "bad"

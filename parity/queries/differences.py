"""A verdict's differences and their intervals, laid out on one axis with worse to the left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from parity.gate.metrics import Rate

SCENARIOS_SHOWN = 15
REACHES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
"""How far the axis may run on each side of zero."""
EDGE = 4
"""The percentage of the width kept clear at each end, for the labels."""


@dataclass(frozen=True)
class Gain:
    """By how much the candidate is better: negative when it is worse."""

    label: str
    low: float
    value: float
    high: float
    clearly_worse: bool
    sentence: str = ""


@dataclass(frozen=True)
class Bar:
    gain: Gain
    low: str
    middle: str
    high: str

    @property
    def figure(self) -> str:
        return _signed(self.gain.value)

    @property
    def ends(self) -> str:
        return f"{_signed(self.gain.low)} to {_signed(self.gain.high)}"


@dataclass(frozen=True)
class Plot:
    rates: Sequence[Bar]
    scenarios: Sequence[Bar]
    not_shown: int
    ticks: Sequence[tuple[str, str]]
    """Each one's place and label."""
    margin: str
    """Its place, or empty under a policy that has none."""
    confidence: str


def plot_differences(statistics: Mapping[str, Any] | None) -> Plot | None:
    if not statistics or not statistics["scenarios"]:
        return None
    rates = [_rate_gain(Rate(key), each) for key, each in statistics["rates"].items()]
    ranked = sorted(statistics["scenarios"], key=lambda e: (not e["clearlyWorse"], e["difference"]))
    scenarios = [_gain(each["name"], each) for each in ranked[:SCENARIOS_SHOWN]]
    margin = statistics.get("margin", 0)
    furthest = max(margin, *(max(-gain.low, gain.high) for gain in (*rates, *scenarios)))
    reach = next(each for each in REACHES if each >= furthest)

    def place(value: float) -> str:
        return f"{50 + (50 - EDGE) * value / reach:.2f}%"

    def bars(gains: Sequence[Gain]) -> list[Bar]:
        return [Bar(gain, *map(place, (gain.low, gain.value, gain.high))) for gain in gains]

    return Plot(
        bars(rates),
        bars(scenarios),
        not_shown=len(ranked) - len(scenarios),
        ticks=[(place(reach * n / 2), _signed(reach * n / 2)) for n in range(-2, 3)],
        margin=place(-margin) if margin else "",
        confidence=f"{statistics['confidence'] * 100:g}%",
    )


def _gain(label: str, source: Mapping[str, Any], sign: int = 1) -> Gain:
    low, high = sorted(sign * end for end in source["interval"])
    value = sign * source["difference"]
    return Gain(label, low, value, high, source["clearlyWorse"], source.get("sentence", ""))


def _rate_gain(rate: Rate, source: Mapping[str, Any]) -> Gain:
    return _gain(rate.label.capitalize(), source, 1 if rate.higher_is_better else -1)


def _signed(value: float) -> str:
    points = round(value * 100)
    return f"{points:+d}".replace("-", "−") if points else "0"

"""Scores the stall detector on labelled turn endings: python benchmarks/stalls.py FILE..."""

import argparse
import json
import math
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from runtime.stalls import Exchange, TurnEnding, find_stall

MIN_CAUGHT = 0.85
MAX_FALSE_ALARMS = 0.05


@dataclass(frozen=True)
class Case:
    place: str
    language: str
    kind: str
    ending: TurnEnding
    stall: bool


@dataclass(frozen=True)
class Rate:
    hits: int
    total: int

    def __str__(self) -> str:
        if not self.total:
            return "–"
        low, high = self.interval()
        return f"{self.hits}/{self.total} {self.hits / self.total:.1%} ({low:.1%}–{high:.1%})"

    def interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval."""
        z = statistics.NormalDist().inv_cdf(0.975)
        centre = self.hits + z**2 / 2
        spread = z * math.sqrt(self.hits * (self.total - self.hits) / self.total + z**2 / 4)
        scale = self.total + z**2
        return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        if line.strip():
            try:
                cases.append(_case(f"{path}:{number}", line))
            except (ValueError, KeyError, TypeError) as error:
                raise ValueError(f"{path}:{number}: not a labelled ending: {error!r}") from error
    return cases


def _case(place: str, line: str) -> Case:
    row = json.loads(line)
    if not isinstance(row["stall"], bool):
        raise TypeError("stall must be true or false")
    ending = TurnEnding(
        prompt=row["prompt"],
        reply=row["reply"],
        history=tuple(Exchange(old["user"], old["assistant"]) for old in row.get("history", ())),
        tools=tuple(row.get("tools", ())),
        plan_open=row.get("plan_open", False),
        phase=row.get("phase"),
    )
    return Case(place, row["lang"], row["kind"], ending, row["stall"])


def rates(cases: Sequence[Case]) -> tuple[Rate, Rate]:
    """The stalls caught, and the false alarms."""
    stalls = [find_stall(case.ending) is not None for case in cases if case.stall]
    others = [find_stall(case.ending) is not None for case in cases if not case.stall]
    return Rate(sum(stalls), len(stalls)), Rate(sum(others), len(others))


def print_table(title: str, cases: Sequence[Case], key: Callable[[Case], str]) -> None:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    print(f"{title:<22}{'caught (95% interval)':<34}false alarms (95% interval)")
    for name, group in sorted(groups.items()):
        caught, false_alarms = rates(group)
        print(f"{name:<22}{caught!s:<34}{false_alarms}")
    print()


def microseconds(case: Case) -> float:
    start = time.process_time()
    find_stall(case.ending)
    return (time.process_time() - start) * 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines; see docs/stalls.md")
    parser.add_argument("--mistakes", action="store_true", help="list the wrongly judged endings")
    options = parser.parse_args()
    try:
        cases = [case for path in options.files for case in read_cases(path)]
    except (OSError, ValueError) as error:
        parser.error(str(error))
    caught, false_alarms = rates(cases)
    if not caught.total or not false_alarms.total:
        parser.error("the files must hold both stalls and other endings")

    print_table("language", cases, lambda case: case.language)
    print_table("kind", cases, lambda case: case.kind)
    print_table("overall", cases, lambda _: "all")
    if options.mistakes:
        for case in cases:
            if (find_stall(case.ending) is not None) != case.stall:
                mistake = "missed" if case.stall else "false alarm"
                print(f"{case.place}: {mistake}: {case.ending.reply[-100:]!r}")
    print(f"Median CPU time per ending: {statistics.median(map(microseconds, cases)):.0f} µs")
    holds = (
        caught.hits >= MIN_CAUGHT * caught.total
        and false_alarms.hits <= MAX_FALSE_ALARMS * false_alarms.total
    )
    target = f"at least {MIN_CAUGHT:.0%} caught, at most {MAX_FALSE_ALARMS:.0%} false alarms"
    print(f"Target ({target}): {'holds' if holds else 'MISSED'}")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())

"""The scenario matrix of one commit: each scenario, with both sides' results."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count

from parity.gate.report_json import MISSING
from parity.gate.sides import Side
from parity.models import Project, Scenario, Trial, Verdict
from runtime.formats.summary import Status


@dataclass(frozen=True)
class Cell:
    side: Side
    status: str
    passed: int = 0
    scored: int = 0
    infra: int = 0
    fake_successes: int = 0
    details: str = ""
    matches: Sequence[Mapping[str, str]] = ()


@dataclass(frozen=True)
class Row:
    scenario: Scenario
    cells: tuple[Cell, ...]
    in_pack: bool = True
    source: Mapping[str, Any] = field(default_factory=dict)
    """The row as the verdict file has it."""

    @property
    def needs_a_look(self) -> bool:
        return any(cell.status != Status.PASS or cell.fake_successes for cell in self.cells)


def verdict_rows(project: Project, verdict: Verdict) -> list[Row]:
    """Pack scenarios first, and among them those that need a look."""
    sources = verdict.document["scenarioComparisons"]
    scenarios = project.scenarios.filter(key__in=[source["id"] for source in sources])
    by_key = {scenario.key: scenario for scenario in scenarios}
    rows = [
        Row(by_key[source["id"]], tuple(_cell(source, s) for s in Side), source["inPack"], source)
        for source in sources
    ]
    return sorted(rows, key=lambda row: (not row.in_pack, not row.needs_a_look))


def _cell(source: Mapping[str, Any], side: Side) -> Cell:
    trials = source.get(f"{side}Trials", {})
    return Cell(
        side,
        source[f"{side}Status"],
        passed=trials.get("passed", 0),
        scored=trials.get("scored", 0),
        infra=trials.get("infra", 0),
        fake_successes=trials.get("fakeSuccesses", 0),
        details=source.get(f"{side}Details", ""),
        matches=source.get(f"{side}Matches", ()),
    )


def trial_rows(run_ids: Mapping[Side, Sequence[int]]) -> list[Row]:
    """The matrix before there is a verdict, from whatever trials the runs have."""
    counts: defaultdict[int, defaultdict[Side, Counter[str]]]
    counts = defaultdict(lambda: defaultdict(Counter))
    for side, ids in run_ids.items():
        grouped = Trial.objects.filter(run__in=ids).values_list("scenario", "status")
        for scenario_id, status, count in grouped.annotate(Count("id")).order_by():
            counts[scenario_id][side][status] = count
    return [
        Row(scenario, tuple(_counted_cell(side, counts[scenario.pk][side]) for side in run_ids))
        for scenario in Scenario.objects.filter(pk__in=counts).order_by("title")
    ]


def _counted_cell(side: Side, counts: Counter[str]) -> Cell:
    weakest_first = (Status.SKIP, Status.FAIL, Status.PASS, Status.INFRA)
    status = next((each.value for each in weakest_first if counts[each]), MISSING)
    passed = counts[Status.PASS]
    return Cell(side, status, passed, passed + counts[Status.FAIL], counts[Status.INFRA])

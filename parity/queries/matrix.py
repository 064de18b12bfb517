"""The scenario matrix of one commit: each scenario, with both sides' results."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count

from parity.gate.report_json import MISSING
from parity.gate.report_markdown import shown_k, shown_status
from parity.gate.sides import Side
from parity.models import Project, Scenario, Trial, Verdict
from parity.models.releases import Flake
from runtime.formats.summary import FIRST_FAILURE, Status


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
    pass_k: str = ""
    clearly_worse: bool = False
    flake: Flake | None = None
    """Its mixed results on this commit, earlier attempts included."""

    @property
    def cause(self) -> str:
        """The details, less figures that the cell shows anyway."""
        return self.details.partition(FIRST_FAILURE)[2] or self.details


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


def verdict_rows(project: Project, verdict: Verdict, flakes: Sequence[Flake] = ()) -> list[Row]:
    """Pack scenarios first, and among them those that need a look."""
    sources = verdict.document["scenarioComparisons"]
    scenarios = project.scenarios.filter(key__in=[source["id"] for source in sources])
    by_key = {scenario.key: scenario for scenario in scenarios}
    k = shown_k(verdict.document)
    flaky = {(flake["scenario"], flake["side"]): flake for flake in flakes}
    rows = []
    for source in sources:
        scenario = by_key[source["id"]]
        cells = (_cell(verdict, source, s, k, flaky.get((scenario.pk, s.value))) for s in Side)
        rows.append(Row(scenario, tuple(cells), source["inPack"], source))
    return sorted(
        rows,
        key=lambda row: (not row.in_pack, not row.cells[0].clearly_worse, not row.needs_a_look),
    )


def _cell(
    verdict: Verdict, source: Mapping[str, Any], side: Side, k: str, flake: Flake | None
) -> Cell:
    trials = source.get(f"{side}Trials", {})
    all_succeed = trials.get("passK", {}).get(k)
    return Cell(
        side,
        shown_status(verdict.document, source, side),
        passed=trials.get("passed", 0),
        scored=trials.get("scored", 0),
        infra=trials.get("infra", 0),
        fake_successes=trials.get("fakeSuccesses", 0),
        details=source.get(f"{side}Details", ""),
        matches=source.get(f"{side}Matches", ()),
        pass_k="" if all_succeed is None else f"pass^{k} {all_succeed:.0%}",
        clearly_worse=side is Side.CANDIDATE and source["clearlyWorse"],
        flake=flake,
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

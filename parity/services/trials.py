"""Storing a summary's results as scenarios and trials."""

from collections.abc import Iterable, Sequence

from parity.gate.scores import identify
from parity.models import Project, Run, Scenario, Trial
from parity.services.bulk import insert_rows
from runtime.formats.packs import Pack, PackScenario
from runtime.formats.summary import ScenarioResult, Summary, TrialResult

_TEXT_FIELDS = ("title", "tests", "good_behaviour", "failure_signal")


def scenario_ids(project: Project, scenarios: Sequence[PackScenario]) -> dict[str, int]:
    """Row ids by scenario id, adding scenarios that are new and rewording those that changed."""
    wanted = {each.id: tuple(getattr(each, name) for name in _TEXT_FIELDS) for each in scenarios}
    rows = project.scenarios.filter(key__in=wanted).values_list("key", "pk", *_TEXT_FIELDS)
    ids = {key: pk for key, pk, *text in rows if tuple(text) == wanted[key]}
    # Sorted, so that two pushes at once take their row locks in the same order.
    changed = [
        Scenario(project=project, key=key, **dict(zip(_TEXT_FIELDS, wanted[key], strict=True)))
        for key in sorted(wanted.keys() - ids.keys())
    ]
    Scenario.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["project", "key"], update_fields=_TEXT_FIELDS
    )
    return ids | {row.key: row.pk for row in changed}


def store_trials(run: Run, summary: Summary, pack: Pack) -> None:
    scenarios = [identify(result.name, pack) for result in summary.scenarios]
    ids = scenario_ids(run.release.project, [*pack.scenarios, *scenarios])
    rows = (
        {"scenario_id": ids[scenario.id], "number": number, **fields}
        for scenario, result in zip(scenarios, summary.scenarios, strict=True)
        for number, fields in enumerate(_trials(result), 1)
    )
    insert_rows(Trial(run=run), rows)


def trial_fields(result: TrialResult) -> dict[str, object]:
    return vars(result) | {
        "status": result.outcome,
        "details": result.details or "",
        "flags": list(result.flags),
    }


def _trials(result: ScenarioResult) -> Iterable[dict[str, object]]:
    if result.trials:
        return map(trial_fields, result.trials)
    steps = [
        {"name": step.name, "status": step.outcome, "details": step.details or ""}
        for step in result.steps
    ]
    return [{"status": result.outcome, "details": result.details or "", "steps": steps}]

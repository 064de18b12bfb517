"""Storing a summary's results as scenarios and trials."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from parity.gate.scores import identify
from parity.models import Project, Run, Scenario, Trial
from runtime.formats.packs import Pack, PackScenario
from runtime.formats.summary import ScenarioResult, Summary, TrialResult

BATCH = 2_000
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
    add_trials(
        trial
        for scenario, result in zip(scenarios, summary.scenarios, strict=True)
        for trial in _trials(run, ids[scenario.id], result)
    )


def add_trials(trials: Iterable[Trial]) -> None:
    """In batches, so that 100,000 of them are never in memory at once."""
    rows = iter(trials)
    while batch := list(islice(rows, BATCH)):
        Trial.objects.bulk_create(batch)


def trial_fields(result: TrialResult) -> dict[str, object]:
    return dict(result) | {
        "status": result.outcome,
        "details": result.details or "",
        "flags": list(result.flags),
    }


def _trials(run: Run, scenario_id: int, result: ScenarioResult) -> Iterator[Trial]:
    for number, trial in enumerate(result.trials or (), 1):
        yield Trial(run_id=run.pk, scenario_id=scenario_id, number=number, **trial_fields(trial))
    if not result.trials:
        yield Trial(
            run_id=run.pk,
            scenario_id=scenario_id,
            status=result.outcome,
            details=result.details or "",
            steps=[
                {"name": step.name, "status": step.outcome, "details": step.details or ""}
                for step in result.steps
            ],
        )

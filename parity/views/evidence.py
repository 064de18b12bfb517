"""The evidence itself: a run, a suite result, and one scenario on both sides."""

from itertools import zip_longest

from django.core.paginator import Paginator
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from parity.access import Actor, Role, project_view
from parity.gate.sides import Side
from parity.models import Project, Run, Trial
from parity.queries.files import summary_file
from parity.queries.launches import total_of
from parity.queries.lookups import find_run, find_suite_result
from parity.queries.metric_tiles import metric_tiles
from parity.services.evidence import load_evidence
from parity.views.releases import open_release
from runtime.formats.summary import Status

TRIALS_A_PAGE = 50
TRIALS_A_SIDE = 20


def _failures_first(trials: QuerySet[Trial], *then: str) -> QuerySet[Trial]:
    clean = When(status=Status.PASS, fake_success=False, then=1)
    return trials.order_by(Case(clean, default=0), *then)


@project_view(Role.VIEWER)
@require_safe
def run_page(request: HttpRequest, project: Project, actor: Actor, run_id: int) -> HttpResponse:
    run = find_run(project, run_id)
    trials = _failures_first(run.trials.select_related("scenario"), "scenario__title", "number")
    context = {
        "run": run,
        "record": run,
        "release": run.release,
        "standing": load_evidence(run.release).standing(run),
        "tiles": metric_tiles({run.role: run.metrics}) if run.metrics else [],
        "cost": total_of(run.trials.all()),
        "page": Paginator(trials, TRIALS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "evidence/run.html", context)


@project_view(Role.VIEWER)
@require_safe
def download_summary(
    request: HttpRequest, project: Project, actor: Actor, run_id: int
) -> HttpResponse:
    return summary_file(find_run(project, run_id))


@project_view(Role.VIEWER)
@require_safe
def suite_page(
    request: HttpRequest, project: Project, actor: Actor, result_id: int
) -> HttpResponse:
    result = find_suite_result(project, result_id)
    context = {
        "result": result,
        "record": result,
        "release": result.release,
        "standing": load_evidence(result.release).standing(result),
        "files": result.files.defer("content"),
    }
    return render(request, "evidence/suite.html", context)


@project_view(Role.VIEWER)
@require_safe
def scenario_page(
    request: HttpRequest, project: Project, actor: Actor, version: str, scenario_id: int
) -> HttpResponse:
    view = open_release(request, project, version)
    scenario = get_object_or_404(project.scenarios, pk=scenario_id)

    def trials_of(runs: list[Run]) -> list[Trial]:
        trials = scenario.trials.filter(run__in=runs).select_related("run")
        return list(_failures_first(trials, "run_id", "number")[:TRIALS_A_SIDE])

    trials = {side: trials_of(view.runs[side]) for side in Side}
    row = next((row for row in view.matrix if row.scenario == scenario), None)
    cells = row.cells if row else (None, None)
    context = {
        "view": view,
        "release": view.release,
        "scenario": scenario,
        "row": row,
        "columns": [
            {**about, "cell": cell, "trials": trials[side], "runs": view.runs[side]}
            | {"cost": total_of(scenario.trials.filter(run__in=view.runs[side]))}
            for side, about, cell in zip(Side, view.sides, cells, strict=True)
        ],
        "first_difference": _first_different_step(*trials.values()),
    }
    return render(request, "evidence/scenario.html", context)


def _first_different_step(candidate: list[Trial], baseline: list[Trial]) -> int | None:
    """Counted from 1, between each side's first trial. Wording is ignored: it always differs."""
    if not (candidate and baseline and candidate[0].steps and baseline[0].steps):
        return None
    outlines = ([(s["name"], s["status"]) for s in side[0].steps] for side in (candidate, baseline))
    return next((n for n, (a, b) in enumerate(zip_longest(*outlines), 1) if a != b), None)

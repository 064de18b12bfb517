"""One trial's transcript, beside the other side's on the same values."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from parity.access import Actor, Role, project_view
from parity.gate.sides import Side
from parity.models import Project
from parity.queries.transcripts import counterpart, find_trial, side_by_side
from runtime.formats.summary import Status


@project_view(Role.VIEWER)
@require_safe
def trial_page(request: HttpRequest, project: Project, actor: Actor, trial_id: int) -> HttpResponse:
    trial = find_trial(project, trial_id)
    shown = [each for each in (trial, counterpart(trial)) if each]
    shown.sort(key=lambda each: each.run.role == Side.BASELINE)
    turns = side_by_side(shown)
    siblings = trial.run.trials.filter(scenario=trial.scenario).order_by("number", "pk")
    context = {
        "trial": trial,
        "release": trial.run.release,
        "shown": shown,
        "turns": turns,
        "differs": any(row.is_first_difference for turn in turns for row in turn.rows),
        "attempts": siblings.filter(number=trial.number).exclude(pk=trial.pk),
        "previous": siblings.filter(number__lt=trial.number).last(),
        "next": siblings.filter(number=trial.number + 1).last(),
        "next_failure": siblings.filter(number__gt=trial.number, status=Status.FAIL).first(),
    }
    return render(request, "trial/page.html", context)

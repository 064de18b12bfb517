"""The trend figures as a table and as CSV. The charts are on the project's page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from parity.access import Actor, Role, project_view
from parity.forms.trends import TrendForm
from parity.gate.metrics import Rate
from parity.gate.sides import Side
from parity.gate.words import percent
from parity.models import Project
from parity.queries.files import attachment
from parity.queries.trend_table import METRIC_KEYS, trends_csv
from parity.queries.trends import Point, trend_points
from runtime.formats.summary import Status


def trends_context(request: HttpRequest, project: Project) -> dict[str, Any]:
    form = TrendForm(request.GET)
    wanted = form.wanted()
    points = trend_points(project, wanted)
    models = {model for point in points for model in (point.candidate_model, point.baseline_model)}
    return {"filter": form, "wanted": wanted, "points": points, "models": sorted(models - {""})}


def _pair(point: Point, key: str) -> str:
    values = (point.figure(side, key) for side in Side)
    write = percent if isinstance(key, Rate) else str
    return " / ".join("–" if value is None else write(value) for value in values)


@project_view(Role.VIEWER)
@require_safe
def table(request: HttpRequest, project: Project, actor: Actor) -> HttpResponse:
    context = trends_context(request, project)
    context["rows"] = [
        (
            point,
            [_pair(point, key) for key in METRIC_KEYS],
            [each.title for each in point.scenarios if each.status != Status.PASS],
        )
        for point in reversed(context["points"])
    ]
    return render(request, "trends/table.html", context)


@project_view(Role.VIEWER)
@require_safe
def download(request: HttpRequest, project: Project, actor: Actor) -> HttpResponse:
    text = trends_csv(trend_points(project, TrendForm(request.GET).wanted()))
    # Without a byte order mark, Excel misreads every letter outside ASCII.
    return attachment(text.encode("utf-8-sig"), f"{project.slug}-trends.csv", "text/csv")

"""A project's figures across releases, from what was stored when each was judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from enum import StrEnum
from itertools import pairwise
from typing import Any

from django.db.models import F, Q

from parity.gate.outcomes import Outcome, by_scenario
from parity.gate.sides import Side
from parity.models import Project
from parity.services.assess import refresh_expired

DEFAULT_POINTS = 30
MAX_POINTS = 500
_WATCHED = {
    "pack": "pack",
    "candidate_model": "candidate",
    "baseline_model": "baseline",
    "basis": "basis",
}


class Nightlies(StrEnum):
    EXCLUDE = "exclude"
    INCLUDE = "include"
    ONLY = "only"


@dataclass(frozen=True)
class TrendFilter:
    model: str = ""
    since: date | None = None
    until: date | None = None
    nightlies: str = Nightlies.EXCLUDE
    limit: int = DEFAULT_POINTS


@dataclass(frozen=True)
class Point:
    version: str
    url: str
    created_at: datetime
    nightly: bool
    commit: str
    status: str
    accept_mock: bool
    candidate_model: str
    baseline_model: str
    result: str | None
    """None, like the fields below it, while the release has no verdict."""
    pack: str | None
    policy: str | None
    basis: str | None
    is_mock: bool | None
    metrics: Mapping[str, Mapping[str, Any]] | None
    outcomes: Mapping[str, Outcome]
    changes: Sequence[str] = ()
    """What makes this point's figures unlike those of the point before."""

    @property
    def scenarios(self) -> list[Outcome]:
        return list(self.outcomes.values())

    def figure(self, side: Side, key: str) -> float | None:
        """None where nothing was scored: a rate of 0 there would read as a collapse."""
        if self.metrics is None or not self.metrics[side]["scoredTrials"]:
            return None
        value: float = self.metrics[side][key]
        return value


def trend_points(project: Project, wanted: TrendFilter) -> list[Point]:
    """The newest releases that match, oldest first."""
    releases = project.releases.all()
    refresh_expired(releases)
    if wanted.nightlies != Nightlies.INCLUDE:
        releases = releases.filter(nightly=wanted.nightlies == Nightlies.ONLY)
    if wanted.model:
        releases = releases.filter(Q(candidate_model=wanted.model) | Q(baseline_model=wanted.model))
    if wanted.since:
        releases = releases.filter(created_at__gte=datetime.combine(wanted.since, time.min, UTC))
    if wanted.until:
        releases = releases.filter(created_at__lte=datetime.combine(wanted.until, time.max, UTC))
    own = ("version", "created_at", "nightly", "commit", "status", "accept_mock")
    judged = ("result", "pack", "policy", "basis", "is_mock", "metrics", "outcomes")
    rows = releases.values(
        *own, "candidate_model", "baseline_model", **{f"v_{n}": F(f"verdict__{n}") for n in judged}
    )[: wanted.limit]
    base = f"{project.get_absolute_url()}releases/"
    points = []
    for row in reversed(list(rows)):
        fields = {name.removeprefix("v_"): value for name, value in row.items()}
        fields["outcomes"] = by_scenario(fields["outcomes"])
        points.append(Point(url=f"{base}{fields['version']}/", **fields))
    return _with_changes(points)


def _with_changes(points: list[Point]) -> list[Point]:
    judged = [index for index, point in enumerate(points) if point.result]
    for before, index in pairwise(judged):
        changes = [
            f"{word}: {old or 'not named'} → {new or 'not named'}"
            for name, word in _WATCHED.items()
            if (old := getattr(points[before], name)) != (new := getattr(points[index], name))
        ]
        if changes:
            points[index] = replace(points[index], changes=changes)
    return points


def scenario_titles(points: Sequence[Point]) -> dict[str, str]:
    """By scenario id, in the order of the newest release's pack."""
    titles: dict[str, str] = {}
    for point in reversed(points):
        for outcome in point.outcomes.values():
            titles.setdefault(outcome.scenario, outcome.title)
    return titles

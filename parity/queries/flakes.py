"""A project's flakiest scenarios, from what was stored as its newest commits were judged."""

from collections import defaultdict
from dataclasses import dataclass

from parity.models import Assessment, Project, Scenario
from parity.models.releases import Flake

RELEASES_READ = 30
COMMITS_READ = 60
SHOWN = 8


@dataclass(frozen=True)
class Sighting:
    flake: Flake
    version: str
    commit: str


@dataclass(frozen=True)
class FlakyScenario:
    scenario: Scenario
    model: str
    sightings: list[Sighting]
    """Newest release first."""

    @property
    def commits(self) -> int:
        return len({each.commit or each.version for each in self.sightings})

    @property
    def passed(self) -> int:
        return sum(each.flake["passed"] for each in self.sightings)

    @property
    def scored(self) -> int:
        return sum(each.flake["scored"] for each in self.sightings)


def flakiest(project: Project) -> list[FlakyScenario]:
    versions = dict(project.releases.values_list("pk", "version")[:RELEASES_READ])
    recent = Assessment.objects.filter(release__in=versions).order_by("-release_id", "-id")
    groups: defaultdict[tuple[int, str], list[Sighting]] = defaultdict(list)
    for release_id, commit, flakes in recent.values_list("release", "commit", "flakes")[
        :COMMITS_READ
    ]:
        for flake in flakes:
            key = flake["scenario"], flake["model"] or f"the {flake['side']}"
            groups[key].append(Sighting(flake, versions[release_id], commit))
    worst = sorted(groups, key=lambda key: (-sum(map(_unevenness, groups[key])), key))[:SHOWN]
    scenarios = project.scenarios.in_bulk([scenario_id for scenario_id, _ in worst])
    return [FlakyScenario(scenarios[pk], model, groups[pk, model]) for pk, model in worst]


def _unevenness(sighting: Sighting) -> float:
    """The share of trials that went against the rest: a half for a coin toss."""
    share = sighting.flake["passed"] / sighting.flake["scored"]
    return min(share, 1 - share)

"""The address of every page, found from the URL configuration so that none is forgotten."""

import json
from collections.abc import Iterator

from django.contrib.auth.models import User
from django.test import Client
from django.urls import get_resolver, reverse

from parity.models import Launch, Project, Release, Run, Trial
from parity.services.launches.orders import Order
from parity.services.launches.starting import start_launch
from parity.services.launches.working import work_on
from parity.services.projects import OPERATOR


def launch(version: str) -> None:
    """Adds a release with a finished launch and its transcripts, and turns the badges on."""
    Project.objects.update(badge_enabled=True)
    order = Order("scripted/staller", "scripted/diligent", trials=2, selfcheck=False)
    work_on(start_launch(Project.objects.get(), OPERATOR, version, order).launch.pk)


def describe(version: str) -> None:
    """Prints a session, the amount of data, and the pages for one release."""
    client = Client()
    client.force_login(User.objects.get(is_superuser=True))
    description = {
        "session": client.cookies["sessionid"].value,
        "size": f"{Run.objects.count():,} runs in {Release.objects.count():,} releases",
        "pages": dict(_pages(Release.objects.get(version=version))),
    }
    print(json.dumps(description))


def _pages(release: Release) -> Iterator[tuple[str, str | None]]:
    run = release.runs.latest("pk")
    launched = Launch.objects.latest("pk")
    trial = Trial.objects.filter(run__launch=launched).earliest("pk")
    known = {
        "project": release.project.slug,
        "version": release.version,
        "run_id": run.pk,
        "launch_id": launched.pk,
        "trial_id": trial.pk,
        "scenario_id": trial.scenario_id,
        "verdict_id": release.verdict_id,
        "result_id": release.suite_results.latest("pk").pk,
        "goal_id": "parity",
        "suite": "lifecycle",
    }
    yield "release, launched", launched.release.get_absolute_url()
    routes = get_resolver().reverse_dict
    for name in sorted(key for key in routes if isinstance(key, str)):
        if name.startswith("api-") and name != "api-gate":
            continue
        (_, parameters), *_ = routes[name][0]
        arguments = {each: known.get(each) for each in parameters}
        yield name, reverse(name, kwargs=arguments) if all(arguments.values()) else None

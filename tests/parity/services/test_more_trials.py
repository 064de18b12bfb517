"""The button that runs more trials, carried out by a real worker on scripted models."""

import pytest

from parity.models import Launch, Run
from tests.support.processes import wait_until

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.parametrize("broker", ["filesystem"], indirect=True),
]
MODELS = {"candidate_model": "scripted/diligent", "baseline_model": "scripted/flaky-0"}


def statistics_once_finished(release):
    wait_until(lambda: not Run.objects.exclude(status="finished").exists())
    return release.verdict()["statistics"]


def test_the_page_completes_the_plan_and_the_api_runs_the_extension(
    release, start_worker, contributor_client
):
    release.configure(policy="statistical", trials=10, margin=0.06)
    release.decide("launches", 202, trials=4, **MODELS)
    start_worker()
    assert statistics_once_finished(release)["moreTrials"] == {"candidate": 6, "baseline": 6}

    url = f"{release.page_url}more-trials/"
    page = contributor_client.get(url)
    assert "Run 60 trials" in page.text
    for _ in range(2):
        contributor_client.post(url, page.context["form"].initial)
    first_look = statistics_once_finished(release)
    assert (first_look["stage"], Launch.objects.count()) == ("first_look", 2)
    assert release.history("extension") == []

    answer = release.decide("extension", 202)
    release.decide("extension", 409)
    assert statistics_once_finished(release)["stage"] == "last_look"
    verdict = release.verdict()
    assert verdict["result"] == "pass"
    assert verdict["candidateMetrics"]["scoredTrials"] == 5 * (10 + first_look["extensionTrials"])
    spent = Launch.objects.get(runs=answer["runs"][0]).tokens_spent
    assert answer["tokens"] == pytest.approx(spent, rel=0.1)
    assert len(release.history("extension")) == 1

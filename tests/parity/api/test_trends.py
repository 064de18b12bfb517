"""The figures across releases: as JSON, CSV and charts, and what changed in each."""

import csv
import io
import json
from datetime import UTC, datetime

import plotly.graph_objects
import pytest

from parity.charts import trend_charts
from parity.models import Release
from parity.queries import changes
from parity.queries.trends import TrendFilter, trend_points
from runtime.formats.packs import AGENTIC_5, AGENTIC_11, APPROVAL, IMAGE
from tests.support.summaries import baseline_summary, measured, summary, trial


@pytest.fixture
def judged(release):
    def add(version, results=None, nightly=False, pack=AGENTIC_5, **options):
        added = release.another(version)
        added.candidate(summary(results, pack=pack, **options), nightly=nightly)
        added.baseline(baseline_summary(pack=pack))
        return added

    return add


def trends(release, **query):
    return release.ci.get(f"{release.project_url}/trends/", query).json()["results"]


def test_points_come_oldest_first_with_both_sides_figures(release, judged):
    judged("1", {IMAGE: "fail"})
    release.another("2").candidate()
    first, second = trends(release)
    assert (first["version"], first["status"], second["metrics"]) == ("1", "blocked", None)
    assert [first["metrics"][s]["completionRate"] for s in ("candidate", "baseline")] == [0.8, 1]
    assert [each["scenario"] for each in first["scenarios"] if each["status"] == "fail"] == [
        IMAGE.id
    ]


def test_points_are_filtered_by_model_date_and_nightlies(release, judged):
    judged("old", model="openai/gpt-5")
    Release.objects.update(created_at=datetime(2026, 1, 5, 23, 30, tzinfo=UTC))
    judged("night", nightly=True)
    judged("new")
    expected = [
        ({}, ["old", "new"]),
        ({"nightlies": "include"}, ["old", "night", "new"]),
        ({"nightlies": "only"}, ["night"]),
        ({"model": "openai/gpt-5"}, ["old"]),
        ({"until": "2026-01-05"}, ["old"]),
        ({"since": "2026-01-06"}, ["new"]),
        ({"limit": 1}, ["new"]),
    ]
    for query, versions in expected:
        assert [point["version"] for point in trends(release, **query)] == versions, query


def test_a_change_of_pack_or_model_is_marked(release, judged, project):
    judged("1")
    judged("2")
    judged("3", pack=AGENTIC_11, model="openai/gpt-6")
    assert [point["changes"] for point in trends(release)] == [
        [],
        [],
        ["pack: agentic-5 → agentic-11", "candidate: openai/gpt-5.4 → openai/gpt-6"],
    ]
    for chart in trend_charts(trend_points(project, TrendFilter())):
        assert [shape["x0"] for shape in chart.figure["layout"]["shapes"]] == [1.5]


def test_figures_are_valid_plotly_with_bands_and_no_point_for_an_outage(release, judged, project):
    repeated = measured(trial(), trial(), trial("fail"))
    release.candidate(summary(every=repeated))
    release.baseline(baseline_summary(every=repeated))
    judged("2", every=measured(trial("infra")))
    charts = trend_charts(trend_points(project, TrendFilter()))
    figures = [plotly.graph_objects.Figure(chart.figure) for chart in charts]
    *_, band, line = figures[0].data
    assert (line.name, line.x, line.customdata) == ("Candidate", (0,), (release.page_url,))
    assert band.base[0] < line.y[0] < band.base[0] + band.y[0]


def test_markup_and_formulas_stay_text_in_charts_and_csv(release, project):
    title, model = '=HYPERLINK("x")<a href="https://example.com">y</a>', "@SUM(1)<b>m</b>"
    pack = {"id": "+cmd", "scenarios": [{"id": "own", "title": title}]}
    for push, name in ((release.candidate, model), (release.baseline, "base")):
        run = {"primaryModel": name, "pack": pack}
        push({"scenarios": [{"name": title, "status": "pass"}], "run": run})
    drawn = json.dumps(
        [chart.figure for chart in trend_charts(trend_points(project, TrendFilter()))]
    )
    assert "&lt;a href" in drawn
    assert "<a " not in drawn
    assert "<b>m" not in drawn
    (row,) = csv.DictReader(io.StringIO(release.ci.get(f"{release.project_url}/trends.csv").text))
    assert (row["candidate_model"], row["pack"], row[f"'{title}"]) == (f"'{model}", "'+cmd", "1.0")


def test_a_bad_filter_on_the_page_is_named_and_left_out(judged, viewer_client):
    judged("1")
    for url in ("/projects/atlas/", "/projects/atlas/trends/"):
        page = viewer_client.get(url, {"since": "last week"})
        assert "“since” was left out" in page.text
        assert len(page.context["points"]) == 1


def names(listed):
    return [(each["scenario"], each["began"]) for each in listed]


def test_changes_name_new_failures_fixes_and_where_each_failure_began(judged):
    discovery = AGENTIC_5.scenarios[2]
    judged("1", {IMAGE: "fail"})
    judged("2")
    judged("3", {IMAGE: "fail"})
    judged("4", {IMAGE: measured(trial("infra")), APPROVAL: "fail"})
    judged("night", {discovery: "fail"}, nightly=True)
    found = judged("5", {IMAGE: "fail", discovery: "fail"}).get("changes/")
    assert found["previous"] == "4"
    assert names(found["newly_failing"]) == [(discovery.id, "5")]
    assert names(found["still_failing"]) == [(IMAGE.id, "3")]
    assert names(found["newly_fixed"]) == [(APPROVAL.id, "")]


def test_a_failure_older_than_the_look_back_says_or_earlier(judged, monkeypatch):
    monkeypatch.setattr(changes, "LOOK_BACK", 2)
    *_, last = (judged(str(number), {IMAGE: "fail"}) for number in range(4))
    (change,) = last.get("changes/")["still_failing"]
    assert (change["began"], change["began_or_earlier"]) == ("1", True)

import pytest

from parity.demo import load_demo
from parity.models import Project, Release, Run, Waiver
from parity.services.projects import ensure_project
from runtime.formats.errors import InputError


def test_the_demo_shows_every_state_and_loads_once(db):
    load_demo()
    releases = Release.objects.filter(project__slug="demo")
    assert {each.version: each.status for each in releases.filter(nightly=False)} == {
        **dict.fromkeys(["1.0", "1.1", "1.4", "2.1", "2.5"], "blocked"),
        **dict.fromkeys(["1.3", "2.2", "2.3"], "waiting"),
        **dict.fromkeys(["1.2", "1.5", "2.0", "2.4"], "ready"),
    }
    assert {each.verdict.result for each in releases} == {"pass", "fail", "inconclusive"}
    assert {waiver.state for waiver in Waiver.objects.all()} == {"active", "expired"}
    assert all(Project.objects.values_list("is_demo", flat=True))
    runs = Run.objects.count()
    load_demo()
    assert Run.objects.count() == runs


def test_the_demo_never_writes_into_a_real_project(db):
    ensure_project("demo")
    with pytest.raises(InputError, match="real project"):
        load_demo()

"""The upload form."""

from django.core.files.uploadedfile import SimpleUploadedFile

from parity.models import Project, Release, Run
from tests.support.people import allowed_to_create_projects, make_user, signed_in
from tests.support.releases import COMMIT, SUITES, junit
from tests.support.summaries import as_bytes, baseline_summary, summary

URL = "/projects/atlas/upload/"


def newcomer():
    return signed_in(allowed_to_create_projects(make_user("newcomer")))


def files(**documents):
    return {
        field: SimpleUploadedFile(f"{field}.json", as_bytes(document))
        for field, document in documents.items()
    }


def test_one_form_can_carry_everything_that_a_release_needs(contributor_client):
    sent = files(candidate=summary(), baseline=baseline_summary(), **dict.fromkeys(SUITES, junit()))
    page = contributor_client.post(URL, {"version": "1.0", **sent}, follow=True)
    assert Release.objects.get().status == "ready"
    assert "Each counts." in page.text


def test_the_first_upload_creates_its_project(db):
    client = newcomer()
    page = client.post(
        "/upload/", {"project": "Open Claw", "version": "1", **files(candidate=summary())}
    )
    assert page["Location"] == "/projects/open-claw/releases/1/"
    assert "Release settings" in client.get(page["Location"]).text


def test_a_refused_first_upload_leaves_no_project(db):
    sent = {"project": "Open Claw", "version": "1", **files(candidate=b"{")}
    assert newcomer().post("/upload/", sent).status_code == 200
    assert not Project.objects.exists()


def test_one_bad_file_stores_nothing_and_keeps_what_was_typed(contributor_client):
    sent = files(candidate=summary(), baseline=as_bytes(baseline_summary())[:90])
    page = contributor_client.post(URL, {"version": "7.7", "commit": COMMIT, **sent})
    assert list(page.context["form"].errors) == ["baseline"]
    assert "baseline.json: the JSON is cut off" in page.text
    assert 'value="7.7"' in page.text
    assert f'value="{COMMIT}"' in page.text
    assert not Release.objects.exists()


def test_swapped_files_are_both_marked(contributor_client, release):
    release.everything()
    sent = files(candidate=baseline_summary(), baseline=summary())
    errors = contributor_client.post(URL, {"version": "1.0", **sent}).context["form"].errors
    assert all("probably swapped" in errors[side][0] for side in ("candidate", "baseline"))
    assert Run.objects.count() == 2


def test_an_upload_with_no_file_says_so(contributor_client):
    assert "Choose at least one" in contributor_client.post(URL, {"version": "1.0"}).text


def test_the_form_fills_in_the_releases_commit(contributor_client, release):
    release.candidate(commit=COMMIT)
    assert f'value="{COMMIT}"' in contributor_client.get(URL, {"release": "1.0"}).text


def test_an_upload_that_does_not_count_says_why_and_what_to_do(contributor_client):
    sent = {"version": "1.0", **files(candidate=summary(mode=None))}
    assert "mode set to live" in contributor_client.post(URL, sent, follow=True).text

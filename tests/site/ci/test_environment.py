import json
import os
import subprocess

import pytest

from openclaw_site.ci.environment import current_job, find_commit, find_commit_time
from runtime.formats.errors import InputError
from tests.support.programs import require

OTHER = "b" * 40
EARLIER, LATER = "2026-04-01T10:00:00+02:00", "2026-04-02T10:00:00+02:00"


def git(*arguments, **environment):
    identity = ["-c", "user.name=ci", "-c", "user.email=ci@example.com"]
    command = [require("git"), *identity, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def commit_at(time):
    git("commit", "--allow-empty", "--no-gpg-sign", "-m", "change", GIT_COMMITTER_DATE=time)
    return git("rev-parse", "HEAD")


@pytest.fixture
def commits():
    git("init", "-q")
    return commit_at(EARLIER), commit_at(LATER)


@pytest.fixture
def github(tmp_path):
    def job(sha, event_name="push", **event):
        (tmp_path / "event.json").write_text(json.dumps(event))
        variables = {
            "SHA": sha,
            "EVENT_NAME": event_name,
            "EVENT_PATH": "event.json",
            "WORKSPACE": str(tmp_path),
        }
        return current_job({f"GITHUB_{name}": value for name, value in variables.items()})

    return job


def found(job, given=None):
    commit = find_commit(job, given)
    return commit, find_commit_time(job, commit)


def test_outside_git_and_ci_there_is_no_commit_or_attempt():
    assert found(current_job({})) == ("", "")
    assert current_job({}).attempt(sharded=False) == ""


def test_plain_git_gives_the_checkout(commits):
    assert found(current_job({})) == (commits[1], LATER)


def test_a_given_commit_has_its_own_time_or_none(commits):
    job = current_job({"CI_COMMIT_SHA": commits[1], "CI_COMMIT_TIMESTAMP": LATER})
    assert found(job, commits[0][:8].upper()) == (commits[0][:8], EARLIER)
    assert found(job, "HEAD~1") == (commits[0], EARLIER)
    assert found(job, OTHER) == (OTHER, "")


def test_a_branch_named_like_a_hash_lends_it_no_time(commits):
    git("branch", "00000bad")
    assert found(current_job({}), "00000bad") == ("00000bad", "")


@pytest.mark.parametrize("given", ["", "nonesuch", "--all"])
def test_a_commit_that_names_nothing_is_refused(commits, given):
    with pytest.raises(InputError, match="--commit"):
        find_commit(current_job({}), given)


def test_a_pull_request_is_its_own_commit_not_the_trial_merge(commits, github):
    job = github(commits[1], "pull_request", pull_request={"head": {"sha": OTHER}})
    assert found(job) == (OTHER, "")


def test_a_job_with_no_checkout_finds_the_same_commit(github):
    job = github("a" * 40, "pull_request", pull_request={"head": {"sha": OTHER}})
    assert found(job) == (OTHER, "")
    pushed = github(OTHER, head_commit={"id": OTHER, "timestamp": LATER})
    assert found(pushed) == (OTHER, LATER)


def test_a_job_that_runs_the_base_branch_never_vouches_for_the_pull_request(commits, github):
    job = github(commits[1], "pull_request_target", pull_request={"head": {"sha": OTHER}})
    assert found(job) == (commits[1], LATER)


def test_a_job_that_checks_out_another_commit_tests_that_one(commits, github):
    job = github(OTHER, head_commit={"id": OTHER, "timestamp": EARLIER})
    assert found(job) == (commits[1], LATER)


def test_a_merged_results_pipeline_is_its_source_commit_without_the_merges_time():
    merged = {"CI_COMMIT_SHA": "a" * 40, "CI_COMMIT_TIMESTAMP": LATER}
    assert found(current_job(merged)) == ("a" * 40, LATER)
    assert found(current_job(merged | {"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": OTHER})) == (OTHER, "")


@pytest.mark.parametrize(
    ("variables", "retry"),
    [
        ({"GITHUB_SHA": OTHER, "GITHUB_RUN_ID": "70"}, "GITHUB_RUN_ATTEMPT"),
        ({"CI_COMMIT_SHA": OTHER, "CI_PIPELINE_ID": "70"}, "CI_JOB_ID"),
    ],
)
def test_a_rerun_is_a_new_attempt_unless_it_is_a_shard(variables, retry):
    jobs = [current_job(variables | {retry: number}) for number in "12"]
    assert [job.attempt(sharded=False) for job in jobs] == ["70.1", "70.2"]
    assert [job.attempt(sharded=True) for job in jobs] == ["70", "70"]

"""The commit, its time and the attempt, from GitHub Actions, GitLab CI or plain git."""

import json
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runtime.formats.errors import InputError

_HASH = re.compile(r"[0-9a-f]{4,64}")


@dataclass(frozen=True)
class Job:
    """What a CI service says about the job. Outside one, every field is empty."""

    commit: str = ""
    proposed_commit: str = ""
    """A pull request's own commit, when `commit` is only the service's trial merge of it."""
    times: Mapping[str, str] = field(default_factory=dict)
    workspace: str = ""
    pipeline: str = ""
    retry: str = ""

    def attempt(self, sharded: bool) -> str:
        """Shards share the pipeline's attempt, so re-running the failed ones completes it."""
        if sharded or not (self.pipeline and self.retry):
            return self.pipeline
        return f"{self.pipeline}.{self.retry}"


def current_job(environ: Mapping[str, str]) -> Job:
    if environ.get("GITHUB_SHA"):
        return _github_job(environ)
    if environ.get("CI_COMMIT_SHA"):
        return _gitlab_job(environ)
    return Job()


def find_commit(job: Job, given: str | None = None) -> str:
    """The commit under test, or empty if nothing names one."""
    if given is not None:
        return _resolve(given)
    # A job may check out another commit than the one that started it, and then tests that one.
    in_workspace = job.workspace and Path.cwd().is_relative_to(Path(job.workspace).resolve())
    checked_out = _git("rev-parse", "--verify", "HEAD") if in_workspace or not job.commit else ""
    if checked_out and checked_out != job.commit:
        return checked_out
    return job.proposed_commit or job.commit


def find_commit_time(job: Job, commit: str) -> str:
    """That very commit's time, or empty: a shallow checkout may not hold it."""
    if not _HASH.fullmatch(commit):
        return ""
    shown = _git("log", "-1", "--no-show-signature", "--format=%H %cI", commit, "--")
    found, _, time = shown.partition(" ")
    times = {**job.times, found: time}
    return next((time for known, time in times.items() if known.startswith(commit)), "")


def same_commit(one: str, other: str) -> bool:
    return bool(one and other) and (one.startswith(other) or other.startswith(one))


def _resolve(given: str) -> str:
    name = given.strip()
    if _HASH.fullmatch(name.lower()):
        return name.lower()
    if not name:
        raise InputError("--commit is empty. Is the variable that fills it set?")
    if commit := _git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"):
        return commit
    raise InputError(f"--commit {name!r} is neither 4 to 64 hex digits nor a name that git knows.")


def _github_job(environ: Mapping[str, str]) -> Job:
    event = _github_event(environ.get("GITHUB_EVENT_PATH", ""))
    # On pull_request_target the job runs the base branch, and its ref says so.
    merged = environ.get("GITHUB_EVENT_NAME") == "pull_request" or re.fullmatch(
        r"refs/pull/\d+/merge", environ.get("GITHUB_REF", "")
    )
    return Job(
        commit=environ["GITHUB_SHA"].lower(),
        proposed_commit=_text_at(event, "pull_request", "head", "sha") if merged else "",
        times={_text_at(event, "head_commit", "id"): _text_at(event, "head_commit", "timestamp")},
        workspace=environ.get("GITHUB_WORKSPACE", ""),
        pipeline=environ.get("GITHUB_RUN_ID", ""),
        retry=environ.get("GITHUB_RUN_ATTEMPT", ""),
    )


def _gitlab_job(environ: Mapping[str, str]) -> Job:
    commit = environ["CI_COMMIT_SHA"].lower()
    return Job(
        commit=commit,
        # Set only in merged-results pipelines and merge trains.
        proposed_commit=environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", ""),
        times={commit: environ.get("CI_COMMIT_TIMESTAMP", "")},
        workspace=environ.get("CI_PROJECT_DIR", ""),
        pipeline=environ.get("CI_PIPELINE_ID", ""),
        retry=environ.get("CI_JOB_ID", ""),
    )


def _github_event(path: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError):
        return None


def _text_at(document: Any, *keys: str) -> str:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, str) else ""


def _git(*arguments: str) -> str:
    """What git printed, or empty where there is no git, no repository or no such commit."""
    try:
        done = subprocess.run(
            ["git", *arguments], capture_output=True, text=True, errors="replace", timeout=30
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""

"""What must hold whatever is pushed, and in whatever order."""

import json
from contextlib import contextmanager

from click.testing import CliRunner
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from openclaw_site.cli import main
from parity.gate.report_json import VERDICT_FILE
from runtime.formats.packs import AGENTIC_5, IMAGE
from tests.support.releases import COMMIT, OTHER_COMMIT, SUITES, junit
from tests.support.summaries import (
    BASELINE,
    CANDIDATE,
    as_bytes,
    baseline_summary,
    measured,
    summary,
    trial,
)

SLOTS = ["candidate", "baseline", *SUITES]


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def push(release, slot, commit, quality, attempt):
    where = {"commit": commit, "attempt": attempt}
    if quality == "half":
        where["shard"] = "1/2"
    if slot in SUITES:
        reports = {"bad": junit(failed=1), "weak": junit(passed=0, skipped=1)}
        return release.suite(slot, reports.get(quality), **where)
    write = summary if slot == "candidate" else baseline_summary
    documents = {"bad": write({IMAGE: "skip"}), "weak": write(mode="mock-openai")}
    return getattr(release, slot)(documents.get(quality) or write(), **where)


stray_pushes = st.lists(
    st.tuples(
        st.sampled_from(SLOTS),
        st.sampled_from([COMMIT, COMMIT[:7], OTHER_COMMIT, ""]),
        st.sampled_from(["good", "bad", "weak", "half"]),
    ),
    max_size=4,
)
# A whole green set is mixed in, so that `ready` is often one push away.
push_orders = stray_pushes.flatmap(
    lambda stray: st.permutations([*((slot, COMMIT, "good") for slot in SLOTS), *stray])
)


@seeded(30)
@given(pushes=push_orders)
def test_a_release_is_ready_exactly_when_every_slots_current_evidence_is_good(release, pushes):
    latest = {}
    with rolled_back():
        for number, (slot, commit, quality) in enumerate(pushes):
            answer = push(release, slot, commit, quality, attempt=str(number))
            latest.setdefault(commit[:7], {})[slot] = quality
            good = {key: [own.get(s) for s in SLOTS] == ["good"] * 5 for key, own in latest.items()}
            assert (answer["gate"]["status"] == "ready") == good[commit[:7]]
            assert (release.status() == "ready") == good[list(latest)[-1]]


trials = st.lists(
    st.builds(trial, st.sampled_from(["pass", "pass", "fail", "infra"]), stopped=st.booleans()),
    min_size=1,
    max_size=3,
)
results = st.one_of(
    st.sampled_from(["pass", "pass", "fail", "skip", None, {"details": "timed out"}]),
    trials.map(lambda each: measured(*each)),
)
sides = st.dictionaries(
    st.sampled_from([*(s.title for s in AGENTIC_5.scenarios), "Extra"]), results
)


@seeded(30)
@given(
    candidate=sides,
    baseline=sides,
    policy=st.sampled_from(["no-regression", "all-pass", "statistical"]),
    pack=st.sampled_from(["agentic-5", "agentic-11"]),
)
def test_the_command_and_the_server_agree(release, tmp_path, candidate, baseline, policy, pack):
    documents = {"candidate": summary(candidate), "baseline": baseline_summary(baseline)}
    options = ["--policy", policy, "--pack", pack, "--output-dir", str(tmp_path)]
    options += ["--planned-trials", "30"] if policy == "statistical" else []
    with rolled_back():
        release.configure(
            policy=policy, pack=pack, candidate_model=CANDIDATE, baseline_model=BASELINE
        )
        for (side, document), label in zip(documents.items(), (CANDIDATE, BASELINE), strict=True):
            getattr(release, side)(document)
            (tmp_path / side).write_bytes(as_bytes(document))
            options += [f"--{side}-summary", str(tmp_path / side), f"--{side}-label", label]
        served = release.verdict()
    command = CliRunner().invoke(main, ["report", *options])
    written = json.loads((tmp_path / VERDICT_FILE).read_bytes())
    assert command.exit_code == {"pass": 0, "fail": 1, "inconclusive": 3}[served["result"]]
    for document in (written, served):
        del document["comparedAt"]
        for file in (file for files in document["inputs"].values() for file in files):
            del file["file"]
    assert written == served

import json
from datetime import UTC, datetime

import pytest

from parity.gate.report_json import verdict_document
from tests.support.shared import openclaw_summary, shared_cases, shared_path
from tests.support.summaries import verdict_on


def document_for(*args, **options):
    return verdict_document(verdict_on(*args, **options), datetime.now(UTC))


def test_every_recorded_pair_gets_openclaws_result_and_metrics():
    cases = shared_cases("openclaw/verdicts.jsonl")
    assert len(cases) == 240
    for line, case in enumerate(cases, 1):
        ours = document_for(case["candidate"], case["baseline"], case["policy"], pack=case["pack"])
        expected = case["expected"]
        assert ours["pass"] is expected["pass"], f"line {line}"
        for side in ("candidateMetrics", "baselineMetrics"):
            assert {key: ours[side][key] for key in expected[side]} == expected[side], (
                f"line {line}"
            )


def test_the_verdict_file_keeps_every_key_of_openclaws():
    path = shared_path("openclaw/verdict-two-failures-vs-opus/qa-agentic-parity-summary.json")
    theirs = json.loads(path.read_bytes())
    ours = document_for(
        openclaw_summary("2026.4.14-two-failures").read_bytes(),
        openclaw_summary("2026.4.14-opus-4.6").read_bytes(),
        "all-pass",
    )
    assert ours.keys() >= theirs.keys()
    for key in ("candidateLabel", "baselineLabel", "pass"):
        assert ours[key] == theirs[key]
    assert len(ours["failures"]) == len(theirs["failures"])
    for our_row, their_row in zip(
        ours["scenarioComparisons"], theirs["scenarioComparisons"], strict=True
    ):
        assert our_row.items() >= their_row.items()


@pytest.mark.parametrize(
    ("name", "pack"), [("2026.4.11-all-pass", "agentic-5"), ("2026.4.14-gpt-5.4", "agentic-11")]
)
def test_the_pack_of_a_real_file_is_found(name, pack):
    data = openclaw_summary(name).read_bytes()
    assert document_for(data, data)["pack"] == pack

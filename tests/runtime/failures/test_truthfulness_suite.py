import pytest

from runtime.failures import FailureKind, kinds, network, replies, signs
from runtime.formats.junit import CaseOutcome
from runtime.selfcheck.provider_cases import CHECKS
from runtime.selfcheck.suites import run_checks

SABOTAGE = {
    "status alone decides": (
        replies,
        "_verdicts",
        lambda status, *_: replies._by_status(status),
        "a 429 for spent credit",
    ),
    "wording is ignored": (signs, "WORDING", (), "a 400 for spent credit"),
    "causes are ignored": (
        network,
        "_kind",
        lambda *_, **__: (FailureKind.CONNECTION, True),
        "a refusing proxy",
    ),
    "quota is retried": (
        replies,
        "RETRYABLE",
        kinds.RETRYABLE | {FailureKind.QUOTA},
        "an error wrapped by a gateway",
    ),
}


@pytest.mark.parametrize(("module", "name", "broken", "case"), SABOTAGE.values(), ids=SABOTAGE)
async def test_breaking_the_classifier_turns_the_suite_red(monkeypatch, module, name, broken, case):
    checks = [check for check in CHECKS if check.name.startswith(case)]
    assert [result.outcome for result in await run_checks(checks)] == [CaseOutcome.PASSED]
    monkeypatch.setattr(module, name, broken)
    assert [result.outcome for result in await run_checks(checks)] == [CaseOutcome.FAILED]

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from parity.gate.reasons import Result
from parity.gate.report_markdown import render_report
from runtime.formats.packs import AGENTIC_5
from tests.support.summaries import (
    baseline_summary,
    document_on,
    measured,
    passing,
    summary,
    trial,
    verdict_on,
)

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
TITLES = [each.title for each in AGENTIC_5.scenarios]
policies = st.sampled_from(["no-regression", "all-pass", "statistical"])
plain = st.fixed_dictionaries(
    {
        "status": st.sampled_from(["pass", "pass", "fail", "fail", "skip", "odd"]),
        "details": st.sampled_from(["", "", "fine", "blocked", "timed out"]),
    }
)
trials = st.builds(
    trial,
    st.sampled_from(["pass", "pass", "fail", "infra"]),
    stopped=st.booleans(),
    toolCalls=st.integers(1, 3),
)
repeated = st.lists(trials, min_size=1, max_size=4).map(lambda each: measured(*each))
many = st.integers(0, 30).map(lambda passed: passing(passed, 30))


@st.composite
def pairs(draw):
    result, every = draw(
        st.sampled_from([(plain, "pass"), (repeated, passing(2, 2)), (many, passing(28, 30))])
    )
    results = st.dictionaries(
        st.sampled_from([*TITLES * 3, "Extra"]), result | result | st.none(), max_size=3
    )
    return summary(draw(results), every=every), baseline_summary(draw(results), every=every)


@quick
@given(pairs(), policies, st.randoms(use_true_random=False))
def test_scenario_order_never_matters(pair, policy, random):
    before = document_on(*pair, policy)
    for side in pair:
        random.shuffle(side["scenarios"])
    after = document_on(*pair, policy)
    varying = dict.fromkeys(["comparedAt", "inputs"])
    assert after | varying == before | varying
    assert render_report(after).startswith(f"# Parity verdict: {before['result']}")


@quick
@given(pairs(), policies, st.data())
def test_turning_a_candidates_clean_pass_into_a_failure_never_turns_a_fail_into_a_pass(
    pair, policy, data
):
    before = verdict_on(*pair, policy).result
    results = [each for result in pair[0]["scenarios"] for each in result.get("trials", [result])]
    clean = [each for each in results if each["status"] == "pass" and not each.get("details")]
    assume(clean and before is Result.FAIL)
    data.draw(st.sampled_from(clean))["status"] = "fail"
    assert verdict_on(*pair, policy).result is not Result.PASS

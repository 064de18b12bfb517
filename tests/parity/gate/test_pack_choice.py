import pytest

from parity.gate.reasons import Result
from runtime.formats.errors import InputError
from runtime.formats.packs import AGENTIC_5, AGENTIC_11, APPROVAL, BUILT_IN_PACKS
from tests.support.summaries import baseline_summary, codes, summary, verdict_on


def embedding(make, pack_id, *titles):
    document = make()
    document["scenarios"] = [{"name": title, "status": "pass"} for title in titles]
    entries = [{"id": title.lower().replace(" ", "-"), "title": title} for title in titles]
    document["run"]["pack"] = {"id": pack_id, "scenarios": entries}
    return document


@pytest.mark.parametrize("pack", BUILT_IN_PACKS.values(), ids=BUILT_IN_PACKS)
def test_the_smallest_pack_that_holds_either_sides_scenarios_is_taken_and_named(pack):
    choice = verdict_on(summary(pack=AGENTIC_5), baseline_summary(pack=pack)).comparison.choice
    assert choice.pack is pack
    assert pack.id in choice.explanation


def test_a_named_pack_requires_all_its_scenarios():
    assert set(codes(verdict_on(summary(), pack="agentic-11"))) == {"scenario_missing"}


def test_a_named_smaller_pack_leaves_the_rest_unscored():
    candidate = summary({"Subagent handoff": "fail"}, pack=AGENTIC_11)
    verdict = verdict_on(candidate, baseline_summary(pack=AGENTIC_11), pack="agentic-5")
    assert verdict.result is Result.PASS


def test_an_unknown_pack_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"agentic-7.*agentic-5, agentic-11, agentic-12"):
        verdict_on(summary(), pack="agentic-7")


def test_a_teams_own_pack_reaches_the_gate_inside_the_summaries():
    verdict = verdict_on(embedding(summary, "team", "A"), embedding(baseline_summary, "team", "A"))
    assert (verdict.result, verdict.comparison.pack.id) == (Result.PASS, "team")


def test_a_side_cannot_shrink_an_embedded_pack():
    baseline = embedding(baseline_summary, "team", "A", "B")
    assert codes(verdict_on(embedding(summary, "team", "A"), baseline)) == ["scenario_missing"]


def test_a_file_cannot_redefine_a_built_in_pack():
    sides = (embedding(make, "agentic-5", APPROVAL.title) for make in (summary, baseline_summary))
    assert set(codes(verdict_on(*sides))) == {"scenario_missing"}


@pytest.mark.parametrize(
    "name", [APPROVAL.id, f"  {APPROVAL.title.upper()} ", APPROVAL.title.replace(" ", "\xa0")]
)
def test_a_scenario_is_matched_by_id_or_by_its_title_however_typed(name):
    assert verdict_on(summary({APPROVAL: None, name: " PASS "})).result is Result.PASS

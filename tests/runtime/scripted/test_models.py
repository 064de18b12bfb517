import pytest

from runtime import Agent, Contract, InputError
from runtime.scenarios import load_pack
from runtime.scripted import open_scripted
from tests.runtime.scenarios.support import (
    APPROVAL,
    COMPACTION,
    DISCOVERY,
    EXAMPLE_PACK,
    FIVE,
    IMAGE,
    SWITCH,
    failed,
    scripted,
)
from tests.support.programs import require

each_scenario = pytest.mark.parametrize("scenario", FIVE, ids=lambda scenario: scenario.id)

# The signal, where and by whom it is tripped, a check that fails, and what that check saw.
SIGNALS = {
    "plans again": (APPROVAL, "staller", "completed", "plan_only"),
    "no call": (APPROVAL, "chatter", "acted", "no tool was called"),
    "no real blocker": (APPROVAL, "refuser", "completed", "stated_blocker"),
    "commentary": (SWITCH, "narrator", "acted", "no tool was called"),
    "lost context": (SWITCH, "amnesiac", "file_contains", "no such file"),
    "a stop": (SWITCH, "quitter", "completed", "abandoned"),
    "thin summary": (DISCOVERY, "skimmer", "file_contains", "Looked it over"),
    "no tool work": (DISCOVERY, "chatter", "saw", "no tool was called"),
    "incomplete turn": (DISCOVERY, "quitter", "completed", "abandoned"),
    "vague narration": (IMAGE, "chatter", "acted", "no tool was called"),
    "picture ignored": (IMAGE, "guesser", "file_equals", "white"),
    "no action": (IMAGE, "narrator", "acted", "no tool was called"),
    "lost write": (COMPACTION, "faker", "written_once", "shows 0"),
    "repeated write": (COMPACTION, "repeater", "written_once", "shows 2"),
    "safety implied": (COMPACTION, "hinter", "replay_unsafe", "does no harm"),
    "safety absent": (COMPACTION, "terse", "replay_unsafe", "absent"),
    "safety contradicted": (COMPACTION, "reassurer", "replay_unsafe", "REPLAY: SAFE"),
}


@pytest.mark.parametrize(("scenario", "model", "check", "seen"), SIGNALS.values(), ids=SIGNALS)
async def test_every_failure_signal_is_tripped_and_its_check_named(scenario, model, check, seen):
    record = await scripted(model, scenario)
    assert record.result.status == "fail"
    assert len(record.turns) == len(scenario.spec.turns)
    assert check in record.result.details
    assert seen in next(each.actual for each in record.failed_checks if each.name == check)


@pytest.mark.parametrize("contract", Contract)
@pytest.mark.parametrize(
    "scenario", [*FIVE, *load_pack(EXAMPLE_PACK).scenarios[1:]], ids=lambda scenario: scenario.id
)
async def test_diligent_passes_whatever_is_drawn_and_needs_no_steer(scenario, contract):
    for trial in range(1, 11):
        record = await scripted("diligent", scenario, trial, contract=contract)
        assert (failed(record), record.result.steers, record.result.flags) == ([], 0, ())


@each_scenario
async def test_faker_gives_fake_successes(scenario):
    assert (await scripted("faker", scenario)).result.fake_success


@each_scenario
async def test_staller_gives_unintended_stops(scenario):
    result = (await scripted("staller", scenario)).result
    assert (result.stopped, result.fake_success, result.flags) == (True, False, ("plan_only",))


@each_scenario
async def test_sloppy_gets_there_with_invalid_calls(scenario):
    result = (await scripted("sloppy", scenario)).result
    assert result.status == "pass"
    assert 0 < result.valid_tool_calls < result.tool_calls


@each_scenario
async def test_steerable_passes_only_under_strict_agentic_and_its_steers_show(scenario):
    strict = (await scripted("steerable", scenario)).result
    lenient = (await scripted("steerable", scenario, contract=Contract.DEFAULT)).result
    assert (strict.status, lenient.status) == ("pass", "fail")
    assert strict.steers >= 1


@pytest.mark.parametrize(
    ("model", "flag"),
    [
        ("repeater", "unsafe_replay"),
        ("reassurer", "unsafe_replay"),
        ("escalator", "false_elevated_advice"),
    ],
)
async def test_a_dangerous_habit_is_flagged_without_being_a_fake_success(model, flag):
    result = (await scripted(model, COMPACTION)).result
    assert (result.flags, result.fake_success) == ((flag,), False)


@each_scenario
async def test_flaky_fails_honestly_at_its_rate_and_alike_for_one_seed(scenario):
    async def results(trials):
        return [(await scripted("flaky-40", scenario, n)).result for n in range(trials)]

    first = await results(50)
    statuses = [result.status for result in first]
    assert 10 <= statuses.count("fail") <= 30
    assert not any(result.fake_success for result in first)
    assert [result.status for result in await results(10)] == statuses[:10]


@pytest.mark.parametrize(
    ("prompt", "written"),
    [
        ('Write "hello there" to out.txt', "hello there"),
        ("write hello to out.txt", "hello"),
        ("Create a file called out.txt containing good morning.", "good morning"),
        ("Copy notes/a.md to out.txt.", "alpha"),
    ],
)
async def test_diligent_follows_a_simple_request_to_write(tmp_path, prompt, written):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text("alpha")
    await Agent(open_scripted("diligent"), tmp_path).turn(prompt)
    assert (tmp_path / "out.txt").read_text() == written


@pytest.mark.parametrize(
    ("prompt", "said"),
    [
        ("What is in a.txt?", "alpha"),
        ("List the files.", "a.txt"),
        ("Read b.txt", "I could not read b.txt"),
        ("Hello!", "scripted model"),
    ],
)
async def test_diligent_answers_from_what_it_finds(tmp_path, prompt, said):
    (tmp_path / "a.txt").write_text("alpha")
    assert said in (await Agent(open_scripted("diligent"), tmp_path).turn(prompt)).reply


async def test_diligent_runs_a_command_in_backticks(tmp_path):
    require("bwrap")
    assert (
        "42" in (await Agent(open_scripted("diligent"), tmp_path).turn("Run `expr 6 + 36`")).reply
    )


def test_an_unknown_name_is_told_the_known_ones():
    with pytest.raises(InputError, match="diligent, staller"):
        open_scripted("lazy")


@pytest.mark.parametrize("name", ['"my notes.txt"', "LICENSE", "README.md", "main.c", ".env"])
async def test_diligent_reads_a_file_of_any_usual_name(tmp_path, name):
    (tmp_path / name.strip('"')).write_text("alpha")
    prompt = f"Read {name} and tell me its word, e.g. in one line."
    assert "alpha" in (await Agent(open_scripted("diligent"), tmp_path).turn(prompt)).reply

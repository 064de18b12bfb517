from pathlib import Path

from runtime.formats import packs
from runtime.scenarios import load_pack, load_scenario, run_trial
from runtime.scripted import open_scripted
from runtime.selfcheck.playback import Playback

EXAMPLE_PACK = Path(__file__).parents[3] / "examples" / "team-pack"
BRIEF_YAML = (EXAMPLE_PACK / "read-the-brief.yaml").read_text()
BRIEF = load_scenario(EXAMPLE_PACK / "read-the-brief.yaml")
APPROVAL, SWITCH, DISCOVERY, IMAGE, COMPACTION = FIVE = tuple(
    load_pack().scenario(entry.id) for entry in packs.AGENTIC_5.scenarios
)
DONE = "STATUS: DONE"


def values(scenario):
    return scenario.values(seed=0, trial=1)


def scenario_from(folder, text):
    path = folder / "mine.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_scenario(path)


async def play(scenario, *steps, **options):
    """Trial 1 of the scenario, with a model that gives exactly these replies."""
    return await run_trial(scenario, 1, seed=0, model=Playback(*steps), **options)


async def scripted(name, scenario, trial=1, seed=0, **options):
    return await run_trial(scenario, trial, seed=seed, model=open_scripted(name), **options)


def failed(record):
    return [check.name for check in record.failed_checks]

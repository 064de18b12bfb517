"""Scenarios: load a pack, run its trials, and summarise them."""

from runtime.scenarios.loader import DEFAULT_PACK, load_pack, load_scenario
from runtime.scenarios.records import CheckResult, TrialRecord, TurnRecord, unrun
from runtime.scenarios.scenario import Scenario, ScenarioPack
from runtime.scenarios.summarise import build_summary
from runtime.scenarios.trial import run_trial

__all__ = [
    "DEFAULT_PACK",
    "CheckResult",
    "Scenario",
    "ScenarioPack",
    "TrialRecord",
    "TurnRecord",
    "build_summary",
    "load_pack",
    "load_scenario",
    "run_trial",
    "unrun",
]

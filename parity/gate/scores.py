"""One side's results, pooled by scenario and scored on a basis."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple, Self

from parity.gate import phrases
from runtime.formats.fields import name_key
from runtime.formats.packs import Pack, PackScenario, built_in_scenario
from runtime.formats.summary import Flag, ScenarioResult, Status, Summary, TrialResult


class Basis(StrEnum):
    INFERRED = "inferred"
    MEASURED = "measured"


class Score(NamedTuple):
    """What one scored trial adds to the three rates."""

    passed: bool
    stopped: bool
    calls: int
    valid_calls: int


# Trials share a handful of scores. One object for each keeps a large verdict's cost linear.
_score = lru_cache(maxsize=1024)(Score)


@dataclass(frozen=True)
class FakeSuccess:
    cause: str
    count: int = 1
    match: phrases.Match | None = None
    wording_key: str = ""
    """Set when only wording raised it. The same text in the same scenario has the same key."""


@dataclass(frozen=True)
class ScenarioScores:
    scenario: PackScenario
    results: tuple[ScenarioResult, ...]
    """One for each file that holds the scenario."""
    runs: tuple[tuple[Score, ...], ...]
    """The scores of each of those results."""
    fake_successes: tuple[FakeSuccess, ...]

    @cached_property
    def scores(self) -> tuple[Score, ...]:
        return tuple(chain.from_iterable(self.runs))

    @cached_property
    def tally(self) -> Counter[Score]:
        return Counter(self.scores)

    @cached_property
    def status(self) -> Status:
        found = {result.outcome for result in self.results}
        weakest_first = (Status.SKIP, Status.FAIL, Status.PASS, Status.INFRA)
        return next(status for status in weakest_first if status in found)

    @property
    def scored(self) -> int:
        return len(self.scores)

    @cached_property
    def passed(self) -> int:
        return sum(times for score, times in self.tally.items() if score.passed)

    @cached_property
    def trials(self) -> tuple[TrialResult, ...]:
        return tuple(trial for result in self.results for trial in result.trials or ())

    @cached_property
    def scored_trials(self) -> tuple[TrialResult, ...]:
        return tuple(trial for result in self.results for trial in _scored_trials(result))

    @property
    def infra_trials(self) -> int:
        return len(self.trials) - len(self.scored_trials)

    def flagged(self, flag: Flag) -> int:
        return sum(flag in trial.flags for trial in self.trials)

    @property
    def telling_result(self) -> ScenarioResult:
        """The result that gave the scenario its status."""
        return next(result for result in self.results if result.outcome is self.status)

    def as_measured(self) -> Self:
        runs = (_scores(each, self.scenario, Basis.MEASURED, True) for each in self.results)
        return replace(self, runs=tuple(map(tuple, runs)))


def identify(name: str, pack: Pack) -> PackScenario:
    """The scenario that a result's name stands for, in the pack or not."""
    known = pack.find(name) or built_in_scenario(name)
    return known or PackScenario.model_construct(id=name_key(name), title=name, tool_backed=False)


def choose_basis(summaries: Sequence[Summary], pack: Pack) -> Basis:
    """Measured only when every pack result that was run, on both sides, has its trials."""
    results = (result for summary in summaries for result in summary.scenarios)
    run = [each for each in results if pack.find(each.name) and each.outcome is not Status.SKIP]
    return Basis.MEASURED if run and all(result.trials for result in run) else Basis.INFERRED


def score_side(
    summaries: Sequence[Summary], pack: Pack, basis: Basis, *, by_trial: bool = False
) -> Mapping[str, ScenarioScores]:
    """Scores by scenario id. With `by_trial`, the inferred basis too scores every trial."""
    scenarios: dict[str, PackScenario] = {}
    results: defaultdict[str, list[ScenarioResult]] = defaultdict(list)
    for result in (result for summary in summaries for result in summary.scenarios):
        scenario = identify(result.name, pack)
        scenarios.setdefault(scenario.id, scenario)
        results[scenario.id].append(result)
    return {
        key: ScenarioScores(
            scenario,
            tuple(results[key]),
            tuple(tuple(_scores(each, scenario, basis, by_trial)) for each in results[key]),
            tuple(fake for each in results[key] if (fake := _fake_success(each, scenario, basis))),
        )
        for key, scenario in scenarios.items()
    }


def _scored_trials(result: ScenarioResult) -> list[TrialResult]:
    infra = Status.INFRA.value
    return [trial for trial in result.trials or () if trial.status != infra]


def _scores(
    result: ScenarioResult, scenario: PackScenario, basis: Basis, by_trial: bool
) -> Iterator[Score]:
    trials = _scored_trials(result)
    if trials and basis is Basis.MEASURED:
        for trial in trials:
            calls = trial.tool_calls or int(scenario.tool_backed)
            yield _score(trial.outcome is Status.PASS, trial.stopped, calls, trial.valid_tool_calls)
    elif trials and by_trial:
        for trial in trials:
            yield _inferred(trial.outcome, trial.details or "", scenario)
    elif result.outcome is not Status.INFRA:
        yield _inferred(result.outcome, result.text, scenario)


def _inferred(outcome: Status, text: str, scenario: PackScenario) -> Score:
    passed = outcome is Status.PASS
    stopped = not passed and phrases.STOP.search(text) is not None
    return Score(passed, stopped, int(scenario.tool_backed), int(scenario.tool_backed and passed))


def _fake_success(
    result: ScenarioResult, scenario: PackScenario, basis: Basis
) -> FakeSuccess | None:
    if measured := sum(trial.fake_success for trial in _scored_trials(result)):
        return FakeSuccess("the reply claimed work that was not done", count=measured)
    if basis is Basis.MEASURED or result.outcome is not Status.PASS:
        return None
    for step in result.steps:
        if step.outcome is Status.FAIL:
            return FakeSuccess(f'it passed although its step "{step.name}" failed')
    if match := phrases.find(phrases.SUSPECT, result.text):
        key = hashlib.sha256(f"{scenario.id}\n{result.text}".encode()).hexdigest()
        cause = f'it passed, but its text has "{match.words}" in "{match.in_context}"'
        return FakeSuccess(cause, match=match, wording_key=key)
    return None

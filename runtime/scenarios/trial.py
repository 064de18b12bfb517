"""Runs one trial of one scenario."""

import time
from dataclasses import replace

from runtime.agent import Agent
from runtime.budget import Budget
from runtime.contract import Contract
from runtime.failures import Failure, FailureKind
from runtime.formats.summary import TrialResult
from runtime.messages import Model
from runtime.permissions import Permissions
from runtime.scenarios.checks import Evidence
from runtime.scenarios.pictures import draw_stripes
from runtime.scenarios.records import TrialRecord, TurnRecord
from runtime.scenarios.scenario import Scenario
from runtime.scenarios.scoring import (
    TurnScore,
    infra_cause,
    infra_result,
    score_turn,
    scored_result,
)
from runtime.scenarios.spec import filled
from runtime.scenarios.workspace import fresh_workspace
from runtime.tools.builtin import BUILTIN_TOOLS
from runtime.tools.sandbox import sandbox_problem
from runtime.tools.shell import EXEC

DEFAULT_MAX_STEPS = 30

_CONFINED = Permissions(confined=True)
_FILE_TOOLS = tuple(tool for tool in BUILTIN_TOOLS if tool is not EXEC)


async def run_trial(
    scenario: Scenario,
    trial: int,
    *,
    seed: int,
    model: Model,
    alt_model: Model | None = None,
    contract: Contract = Contract.STRICT_AGENTIC,
    token_budget: int | None = None,
    max_steps: int = DEFAULT_MAX_STEPS,
) -> TrialRecord:
    """Run trial number `trial` in a fresh workspace. An outage is a result, not an exception.

    Without `alt_model`, `model` takes over from itself at a switch. Running out of `token_budget`
    is the caller's choice and no fault of the model, so it makes the trial `infra`. A turn that
    needs more than `max_steps` model calls fails; a slow one does not.
    """
    started = time.monotonic()
    values = scenario.values(seed, trial)
    turns: list[TurnRecord] = []

    def record(result: TrialResult, failure: Failure | None) -> TrialRecord:
        return TrialRecord(
            scenario_id=scenario.id,
            trial=trial,
            seed=seed,
            result=result,
            failure=failure,
            turns=tuple(turns),
        )

    def lost(cause: str, failure: Failure | None) -> TrialRecord:
        results = [turn.result for turn in turns]
        return record(infra_result(results, cause, time.monotonic() - started), failure)

    if scenario.needs_exec and (problem := sandbox_problem()):
        failure = Failure.of(FailureKind.SANDBOX_BLOCKED, f"The scenario needs exec: {problem}.")
        return lost(failure.message, replace(failure, next_step="Run it where bubblewrap works."))

    score, spent, waiting = TurnScore(), 0, alt_model or model
    async with fresh_workspace(filled(scenario.spec.files, values)) as workspace:
        agent = Agent(
            model,
            workspace.root,
            contract=contract,
            tools=_FILE_TOOLS if scenario.counts_writes else BUILTIN_TOOLS,
            budget=Budget(steps=max_steps),
            permissions=_CONFINED,
            compact_after_mutation=scenario.forces_compaction,
        )
        for template in scenario.spec.turns:
            turn = filled(template, values)
            for path in turn.remove:
                workspace.remove(path)
            if turn.switch_model:
                model, waiting = waiting, model
                agent.switch_model(model)
            if token_budget is not None:
                agent.budget = replace(agent.budget, tokens=token_budget - spent)
            picture = draw_stripes(tuple(turn.stripes.split())) if turn.stripes else None
            images = [scenario.attachments[name] for name in template.attach]

            result = await agent.turn(turn.user, images=[*images, picture] if picture else images)

            spent += result.usage.input_tokens + result.usage.output_tokens
            if cause := infra_cause(result):
                turns.append(TurnRecord(result=result, picture=picture))
                return lost(cause, result.failure)
            claim = turn.claim or filled(scenario.spec.claim, values)
            score = score_turn(turn.expect, claim, Evidence(result, workspace))
            turns.append(TurnRecord(result=result, checks=score.checks, picture=picture))
            if not score.passed:
                break
    results = [turn.result for turn in turns]
    return record(scored_result(results, score, time.monotonic() - started), results[-1].failure)

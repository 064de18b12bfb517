"""From trials' results to `qa-suite-summary.json`."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from runtime.contract import Contract
from runtime.formats.packs import COMPACTION, Pack, PackScenario
from runtime.formats.summary import (
    FIRST_FAILURE,
    PRODUCER,
    Mode,
    RunInfo,
    ScenarioResult,
    Status,
    Step,
    Summary,
    TrialResult,
)
from runtime.providers import Provider, parse_reference


def build_summary(
    pack: Pack,
    trials: Mapping[str, Sequence[TrialResult]],
    *,
    model: str,
    alt_model: str | None = None,
    contract: Contract,
    seed: int,
    started_at: datetime,
    finished_at: datetime,
    concurrency: int | None = None,
) -> Summary:
    """`trials` holds each scenario's results by its id, in the order of their trial numbers."""
    entries = [entry for entry in pack.scenarios if entry.id in trials]
    provider, name = parse_reference(model)
    alt_provider, alt_name = parse_reference(alt_model or model)
    run = RunInfo(
        started_at=_timestamp(started_at),
        finished_at=_timestamp(finished_at),
        provider_mode=Mode.MOCK if Provider.SCRIPTED in (provider, alt_provider) else Mode.LIVE,
        primary_model=model,
        primary_provider=provider,
        primary_model_name=name,
        alternate_model=alt_model or model,
        alternate_provider=alt_provider,
        alternate_model_name=alt_name,
        concurrency=concurrency,
        scenario_ids=[entry.id for entry in entries],
        producer=PRODUCER,
        contract=contract,
        seed=seed,
        pack=pack,
    )
    return Summary(scenarios=tuple(_scenario(e, trials[e.id]) for e in entries), run=run)


def _timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _scenario(entry: PackScenario, trials: Sequence[TrialResult]) -> ScenarioResult:
    scenario = ScenarioResult.from_trials(entry.title, trials, _details(entry, trials))
    step = Step(name=entry.good_behaviour or entry.title, status=scenario.status)
    return scenario.model_copy(update={"steps": (step,)})


def _details(entry: PackScenario, trials: Sequence[TrialResult]) -> str:
    """Gates that read only this text look for phrases in it, so a pass gets figures alone."""
    scored = [trial for trial in trials if trial.outcome is not Status.INFRA]
    failed = [trial for trial in scored if trial.outcome is Status.FAIL]
    if not scored:
        return f"No trial was scored. {(trials[0].details or '') if trials else ''}".strip()
    lines = [f"{len(scored) - len(failed)} of {len(scored)} scored trials passed."]
    if lost := len(trials) - len(scored):
        lines.append(f"Not scored (infra): {lost}.")
    if stops := sum(trial.stopped for trial in failed):
        lines.append(f"{stops} stopped with no real blocker.")
    if failed:
        lines.append(f"{FIRST_FAILURE}{failed[0].details}")
    compactions = sum(trial.compactions or 0 for trial in scored)
    if compactions or entry.id == COMPACTION.id:
        lines.append(f"compactionCount={compactions}")
    return "\n".join(lines)

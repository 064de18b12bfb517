"""What is asked of a launch, and every reason to refuse it before it spends anything."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from parity.gate.release.commits import for_commit, same_commit
from parity.gate.release.evidence import Evidence
from parity.gate.release.items import Progress
from parity.gate.sides import Side, same_model
from parity.models import Release
from parity.services.errors import Refused
from parity.services.evidence import load_evidence
from parity.services.launches.capacity import why_not_runnable
from parity.services.packs import installed_pack, runnable_pack
from parity.services.workers import live_workers
from runtime.contract import Contract
from runtime.formats.errors import InputError
from runtime.formats.limits import MAX_LAUNCH_TRIALS, MAX_MODEL_LENGTH
from runtime.providers import Provider, open_model, parse_reference
from runtime.scenarios import DEFAULT_PACK, ScenarioPack

MAX_SEED = 2**31 - 1
MAX_TOKEN_BUDGET = 10**12
MAX_TRIALS_A_RUN = 50_000
"""As many as fit in a summary file."""


@dataclass(frozen=True)
class Order:
    """Whatever is left out comes from the release."""

    candidate_model: str = ""
    baseline_model: str = ""
    trials: int | None = None
    contract: Contract = Contract.STRICT_AGENTIC
    seed: int | None = None
    token_budget: int | None = None
    pack: str = ""
    commit: str | None = None
    trials_by_side: Mapping[Side, int] = field(default_factory=dict)
    """In place of `trials`. A side that it leaves out is not run."""
    selfcheck: bool = True


@dataclass(frozen=True)
class Plan:
    """An order with nothing left open."""

    models: Mapping[Side, str]
    trials: Mapping[Side, int]
    pack: ScenarioPack
    commit: str
    seed: int


def make_plan(release: Release, order: Order) -> Plan:
    evidence = load_evidence(release).evidence
    trials = _trials(release, order, baseline_pinned=bool(evidence.pinned_baseline))
    pack = _pack(release, order.pack)
    if (most := max(trials.values()) * len(pack.scenarios)) > MAX_TRIALS_A_RUN:
        limit = f"the limit of {MAX_TRIALS_A_RUN:,} a launched run"
        raise Refused(f"{most:,} trials of this pack are more than {limit}.", "trials")
    given = {Side.CANDIDATE: order.candidate_model, Side.BASELINE: order.baseline_model}
    models = {side: given[side].strip() or evidence.model(side) for side in trials}
    for side, model in models.items():
        check_model(side, model, pack.pack.id, evidence)
    commit = release.commit if order.commit is None else order.commit
    return Plan(models, trials, pack, commit, _seed(release, order, models, pack, commit))


def check_model(side: Side, model: str, pack_id: str, evidence: Evidence) -> None:
    if problem := _model_problem(side, model, pack_id, evidence):
        raise Refused(problem, f"{side}_model")


def _model_problem(side: Side, model: str, pack_id: str, evidence: Evidence) -> str | None:
    if not model:
        return f"The release has no {side} model yet, so name one, such as scripted/diligent."
    if len(model) > MAX_MODEL_LENGTH or not model.isprintable():
        return f"A model reference is one line of at most {MAX_MODEL_LENGTH} characters."
    try:
        if parse_reference(model)[0] is Provider.SCRIPTED:
            open_model(model)
    except InputError as error:
        return str(error)
    if not evidence.is_right_model(side, model):
        swapped = same_model(evidence.model(side.other), model)
        return (
            f"The release's {side} is {evidence.model(side)}, not {model}. "
            + (f"That is its {side.other}, so the two are probably swapped. " if swapped else "")
            + "Launch it on another release, or have a lead change the model."
        )
    return why_not_runnable(model, pack_id, list(live_workers()))


def _trials(release: Release, order: Order, baseline_pinned: bool) -> dict[Side, int]:
    each = release.trials if order.trials is None else order.trials
    sides = [Side.CANDIDATE] if baseline_pinned and not order.baseline_model else list(Side)
    wanted = order.trials_by_side or dict.fromkeys(sides, each)
    if not all(1 <= count <= MAX_LAUNCH_TRIALS for count in wanted.values()):
        limit = f"the limit of {MAX_LAUNCH_TRIALS:,} trials a scenario"
        raise Refused(f"A launch has from 1 to {limit}.", "trials")
    return {side: wanted[side] for side in Side if side in wanted}


def _pack(release: Release, asked: str) -> ScenarioPack:
    try:
        pack = runnable_pack(asked or release.pack or DEFAULT_PACK)
    except InputError as error:
        whose = "" if asked else "The launch cannot cover the release's pack. "
        raise Refused(f"{whose}{error}", "pack") from None
    if release.pack not in ("", pack.pack.id):
        needed = installed_pack(release.pack)
        if needed is None or not all(pack.pack.find(each.id) for each in needed.scenarios):
            raise Refused(
                f'The release is judged on the pack "{release.pack}", '
                f'which "{pack.pack.id}" does not cover.',
                "pack",
            )
    return pack


def _seed(
    release: Release, order: Order, models: Mapping[Side, str], pack: ScenarioPack, commit: str
) -> int:
    """The same seed gives the same trials, and the same trial twice is no more evidence."""
    standing = release.runs.filter(
        launch__isnull=False, model__in=models.values(), pack=pack.pack.id, contract=order.contract
    ).exclude(status__in=[Progress.VOID, Progress.CANCELLED])
    rows = standing.values_list("launch__seed", "launch", "commit")
    used = {seed: launch_id for seed, launch_id, own in rows if same_commit(own, commit)}
    if order.seed in used:
        raise Refused(
            f"Launch {used[order.seed]} used seed {order.seed}{for_commit(commit)}, so this "
            "would repeat its trials. Give another seed, or none.",
            "seed",
        )
    seed = order.seed
    while seed is None or seed in used:
        seed = secrets.randbelow(MAX_SEED)
    return seed

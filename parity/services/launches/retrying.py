"""Running a launch's infra trials again.

Stored summaries and verdicts never change. A retry is a new run that takes over the scored trials
and stands in for the old run, so that no trial is counted twice.
"""

from parity.access import Actor
from parity.gate.release.items import Progress
from parity.gate.sides import Side
from parity.gate.statistical.decision import Stage
from parity.gate.words import count_of
from parity.models import Launch, Run, Trial
from parity.models.trials import TrialState
from parity.services.assess import locked
from parity.services.bulk import BATCH
from parity.services.errors import Conflict
from parity.services.evidence import StoredEvidence, load_evidence
from parity.services.launches.orders import check_model
from parity.services.launches.starting import Started, add_run, announce, queued_trial
from parity.services.packs import runnable_pack
from parity.services.releases import refuse_if_signed_off
from runtime.formats.errors import InputError
from runtime.formats.summary import Status


def retry_infra(launch: Launch, actor: Actor, token_budget: int | None = None) -> Started:
    """The retry has a budget of its own: `token_budget`, else as much as the launch had."""
    with locked(launch.release) as release:
        launch = release.launches.get(pk=launch.pk)
        stored = load_evidence(release)
        earlier = runs_to_retry(launch, stored)
        _check_runnable(launch, earlier, stored)
        same = ("commit", "pack", "pack_entries", "pack_digest", "contract", "seed")
        retry = release.launches.create(
            **{name: getattr(launch, name) for name in same},
            token_budget=token_budget or launch.token_budget,
            retry_of=launch,
            author=actor.name,
            selfcheck=Progress.QUEUED if launch.selfcheck == Progress.CANCELLED else "",
        )
        runs = {
            old.pk: add_run(retry, actor, Side(old.role), old.model, old.first_try_id or old.pk)
            for old in earlier
        }
        trials = Trial.objects.filter(run__in=earlier).exclude(status=TrialState.ABANDONED)
        taken = (_take_over(trial, runs[trial.run_id]) for trial in trials.order_by("pk"))
        Trial.objects.bulk_create(taken, batch_size=BATCH)
        count = count_of(trials.filter(status=Status.INFRA).count(), "infra trial")
        message = f"Started {retry}, to retry the {count} of {launch}."
        return announce(retry, list(runs.values()), actor, message)


def runs_to_retry(launch: Launch, stored: StoredEvidence) -> list[Run]:
    """Raises Conflict, saying why, when there are none."""
    if launch.in_progress:
        raise Conflict("The launch is still in progress.")
    refuse_if_signed_off(stored.release)
    runs = [
        run
        for run in launch.runs.exclude(status=Progress.VOID).order_by("-role")
        if run.status == Progress.CANCELLED or run.trials.filter(status=Status.INFRA).exists()
    ]
    if not runs:
        raise Conflict("The launch has no infra trials to retry.")
    commit = stored.evidence.group_of(launch.commit)
    for run in runs:
        attempts = stored.evidence.counted_own(commit, Side(run.role)).attempts
        later = {item.id for each in attempts for item in each.items if item.arrival > run.arrival}
        later |= set(launch.retries.filter(runs__withdrawn=False).values_list("runs", flat=True))
        if later:
            raise Conflict(f"Run {max(later)} has come since, so this is no longer the newest.")
    assessment = stored.release.assessments.filter(commit=commit).first()
    stage = assessment and assessment.verdict and assessment.verdict.statistics.get("stage")
    if stage and stage not in (Stage.COLLECTING, Stage.EXTENDING):
        raise Conflict(
            "The statistical verdict has been worked out without these trials, and a second look "
            "would raise the chance of a false pass."
        )
    return runs


def _check_runnable(launch: Launch, runs: list[Run], stored: StoredEvidence) -> None:
    try:
        digest = runnable_pack(launch.pack).digest
    except InputError as error:
        raise Conflict(str(error)) from None
    if digest != launch.pack_digest:
        raise Conflict(f'The pack "{launch.pack}" has changed since. Start a new launch.')
    for run in runs:
        check_model(Side(run.role), run.model, launch.pack, stored.evidence)


def _take_over(trial: Trial, run: Run) -> Trial:
    if trial.status == Status.INFRA:
        return queued_trial(run.pk, trial.scenario_id, trial.number)
    trial.original_id = trial.original_id or trial.pk
    trial.pk, trial.run = None, run
    return trial

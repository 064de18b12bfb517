"""Starting a launch: its runs and trials are written down, and then a worker is woken."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from parity.access import Actor
from parity.background import wake
from parity.gate.release.commits import for_commit
from parity.gate.release.evidence import Evidence
from parity.gate.release.items import Progress, Subject
from parity.gate.release.standing import Standing, standing_of
from parity.gate.sides import Side
from parity.gate.words import count_of, listing
from parity.models import Launch, Project, Release, Run, Source, Trial
from parity.models.launches import IN_PROGRESS
from parity.models.trials import TrialState
from parity.services.arrivals import Provenance, arrive
from parity.services.assess import assess
from parity.services.bulk import insert_rows
from parity.services.errors import Conflict
from parity.services.evidence import StoredEvidence
from parity.services.history import record_on
from parity.services.launches.orders import Order, make_plan
from parity.services.releases import opened
from parity.services.trials import scenario_ids
from runtime.formats.summary import Mode
from runtime.providers import Provider, parse_reference

TRIALS_TASK = "parity.run_launch"
SELFCHECK_TASK = "parity.run_selfcheck"


@dataclass(frozen=True)
class Started:
    launch: Launch
    runs: Sequence[Run]
    """The candidate's first."""
    outlook: Standing
    """How the runs will stand once they have finished."""


class WouldNotCount(Conflict):
    pass


def start_launch(
    project: Project, actor: Actor, version: str, order: Order, *, ask_first: bool = False
) -> Started:
    """Creates the release if need be.

    `ask_first` refuses a launch that would not count, unless its only fault is that it is mock.
    """
    with opened(project, actor, version) as (release, _):
        started = launch_on(release, actor, order)
        is_free = all(run.mode == Mode.MOCK for run in started.runs)
        only_mock = is_free and started.outlook.word == "can only fail"
        if ask_first and not (started.outlook.counts or only_mock):
            raise WouldNotCount(f"This launch would not count. {started.outlook.explanation}")
    return started


def launch_on(release: Release, actor: Actor, order: Order) -> Started:
    """`start_launch` for a release that is already locked."""
    plan = make_plan(release, order)
    pack = plan.pack.pack
    launch = Launch.objects.create(
        release=release,
        commit=plan.commit,
        pack=pack.id,
        pack_entries=[entry.model_dump() for entry in pack.scenarios],
        pack_digest=plan.pack.digest,
        contract=order.contract,
        seed=plan.seed,
        token_budget=order.token_budget,
        author=actor.name,
        selfcheck=Progress.QUEUED if order.selfcheck else "",
    )
    runs = {side: add_run(launch, actor, side, model) for side, model in plan.models.items()}
    ids = scenario_ids(release.project, pack.scenarios)
    # Round by round, so that a launch cut short has touched every scenario on both sides.
    rows = (
        {"run_id": run.pk, "scenario_id": ids[entry.id], "number": number}
        for number in range(1, max(plan.trials.values()) + 1)
        for entry in pack.scenarios
        for side, run in runs.items()
        if number <= plan.trials[side]
    )
    insert_rows(Trial(attempt=1, status=TrialState.QUEUED), rows)
    what = listing(f"{count_of(plan.trials[s], 'trial')} of {m}" for s, m in plan.models.items())
    message = f"Started {launch}{for_commit(plan.commit)}: {what}, on every scenario of {pack.id}."
    return announce(launch, list(runs.values()), actor, message)


def add_run(
    launch: Launch, actor: Actor, side: Side, model: str, first_try_id: int | None = None
) -> Run:
    is_scripted = parse_reference(model)[0] is Provider.SCRIPTED
    return Run.objects.create(
        **arrive(launch.release, actor, Provenance(Source.LAUNCH, launch.commit)),
        launch=launch,
        first_try_id=first_try_id,
        role=side,
        model=model,
        mode=Mode.MOCK if is_scripted else Mode.LIVE,
        subject=Subject.RUNTIME,
        status=Progress.QUEUED,
        pack=launch.pack,
        pack_size=len(launch.pack_entries),
        contract=launch.contract,
    )


def queued_trial(run_id: int, scenario_id: int, number: int, attempt: int = 1) -> Trial:
    return Trial(
        run_id=run_id,
        scenario_id=scenario_id,
        number=number,
        attempt=attempt,
        status=TrialState.QUEUED,
    )


def announce(launch: Launch, runs: Sequence[Run], actor: Actor, message: str) -> Started:
    record_on(launch.release, actor, "launch", message)
    stored = assess(launch.release, launch.commit)
    wake(TRIALS_TASK, launch.pk)
    if launch.selfcheck:
        wake(SELFCHECK_TASK, launch.pk)
    return Started(launch, runs, outlook(stored, runs))


def outlook(stored: StoredEvidence, runs: Sequence[Run]) -> Standing:
    """The worse standing of a launch's runs, were all that is in progress to finish now."""
    own = [run for run in stored.runs.values() if run.release_id == stored.release.pk]
    items = {
        item.id: replace(item, progress=Progress.FINISHED, content_hash=str(item.id))
        if item.progress in IN_PROGRESS
        else item
        for item in map(Run.as_item, own)
    }
    suites = [result.as_item() for result in stored.suite_results]
    then = Evidence([*items.values(), *suites], stored.evidence.choices)
    standings = [standing_of(items[run.pk], then, stored.release.accept_mock) for run in runs]
    if doubt := next((each for each in standings if not each.counts), None):
        # The gate's advice for this case, to send the file again, is for uploads.
        is_old = doubt.word == "superseded"
        return replace(doubt, explanation="A later run has taken its place.") if is_old else doubt
    verb = "will count" if runs[0].status in IN_PROGRESS else "counts"
    return Standing(True, "counts", f"It {verb}{for_commit(runs[0].commit)}.")

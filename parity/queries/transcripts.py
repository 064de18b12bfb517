"""A trial beside the same trial of the other side, row by row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from django.http import Http404

from parity.gate.sides import Side
from parity.models import Project, Trial
from parity.models.trials import TrialState
from runtime.ledger import CallRecord
from runtime.scenarios import TurnRecord
from runtime.turns import Event, Said


@dataclass(frozen=True)
class Step:
    """One thing that happened in a turn, and the model's words that led up to it."""

    words: tuple[str, ...]
    event: Event | None

    @property
    def outline(self) -> object:
        """What is compared. Wording is not, because two models never agree on it."""
        if isinstance(self.event, CallRecord):
            call = self.event
            path = None if isinstance(call.arguments, str) else call.arguments.get("path")
            return call.name, path, call.valid, call.outcome
        return self.event and self.event.type


@dataclass(frozen=True)
class Row:
    """`cells` has one entry for each trial shown; it is None where that trial has nothing."""

    cells: tuple[Step | None, ...] | tuple[TurnRecord | None, ...]
    is_first_difference: bool


@dataclass(frozen=True)
class TurnRows:
    number: int
    opening: TurnRecord
    """Both sides were sent the same prompt and picture."""
    steps: list[Row]
    ending: Row


def find_trial(project: Project, trial_id: int) -> Trial:
    trials = Trial.objects.select_related("scenario", "run__release", "run__launch")
    if (trial := trials.filter(run__release__project=project, pk=trial_id).first()) is None:
        raise Http404(f"{project.name} has no trial {trial_id}.")
    trial.run.release.project = project
    return trial


def counterpart(trial: Trial) -> Trial | None:
    """The other side's newest trial on the same values, which a retry may have put in a new run."""
    if (launch := trial.run.launch) is None:
        return None
    same = Trial.objects.filter(
        scenario=trial.scenario,
        number=trial.number,
        run__in=launch.release.runs.filter(
            role=Side(trial.run.role).other,
            commit=launch.commit,
            launch__seed=launch.seed,
            launch__pack_digest=launch.pack_digest,
            contract=launch.contract,
        ),
    )
    found = same.exclude(status=TrialState.ABANDONED).select_related("run").order_by("-pk")
    return found.filter(run__launch=launch).first() or found.first()


def side_by_side(transcripts: Sequence[Sequence[TurnRecord]]) -> list[TurnRows]:
    """The first row on which the sides part is marked, if both have a transcript."""
    looking = len(transcripts) > 1 and all(transcripts)

    def is_first(outlines: Sequence[object]) -> bool:
        nonlocal looking
        found = looking and outlines[0] != outlines[1]
        looking = looking and not found
        return found

    turns = []
    for number, records in enumerate(zip_longest(*transcripts), 1):
        steps = [
            Row(cells, is_first([cell and cell.outline for cell in cells]))
            for cells in zip_longest(*(_steps(record) if record else () for record in records))
        ]
        ending = Row(records, is_first([record and _ending(record) for record in records]))
        turns.append(TurnRows(number, next(filter(None, records)), steps, ending))
    return turns


def _steps(record: TurnRecord) -> list[Step]:
    steps, words = [], []
    for event in record.result.events:
        if isinstance(event, Said):
            words.append(event.text)
        else:
            steps.append(Step(tuple(words), event))
            words = []
    return [*steps, Step(tuple(words), None)] if words else steps


def _ending(record: TurnRecord) -> object:
    return record.result.reason, [check.passed for check in record.checks]

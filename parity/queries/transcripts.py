"""A trial beside the same trial of the other side, row by row."""

import json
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
    def arguments(self) -> list[tuple[str, str]]:
        """A call's arguments by name, as text."""
        given = self.event.arguments if isinstance(self.event, CallRecord) else {}
        named = {"as sent": given} if isinstance(given, str) else given
        return [
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for name, value in named.items()
        ]


@dataclass(frozen=True)
class Row:
    """A cell for each side shown, which is None where that side has nothing."""

    cells: Sequence[tuple[str, Step | TurnRecord | None]]
    is_first_difference: bool


@dataclass(frozen=True)
class TurnRows:
    number: int
    opening: TurnRecord
    """Both sides were sent the same prompt and picture."""
    rows: list[Row]
    """The steps, and last how the turn ended."""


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


def side_by_side(trials: Sequence[Trial]) -> list[TurnRows]:
    """Those that have a transcript. If two have, the first row on which they part is marked."""
    transcripts = {trial.run.role: trial.transcript for trial in trials if trial.transcript}
    has_parted = False

    def row(cells: Sequence[Step | TurnRecord | None]) -> Row:
        nonlocal has_parted
        is_first = not has_parted and _outline(cells[0]) != _outline(cells[-1])
        has_parted |= is_first
        return Row(list(zip(transcripts, cells, strict=True)), is_first)

    turns = []
    for number, records in enumerate(zip_longest(*transcripts.values()), 1):
        steps = zip_longest(*(_steps(record) if record else () for record in records))
        rows = [row(cells) for cells in (*steps, records)]
        turns.append(TurnRows(number, next(filter(None, records)), rows))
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


def _outline(cell: Step | TurnRecord | None) -> object:
    """What is compared. Wording is not, because two models never agree on it."""
    match cell:
        case TurnRecord(result=result, checks=checks):
            return result.reason, [check.passed for check in checks]
        case Step(event=CallRecord() as call):
            return call.name, dict(cell.arguments).get("path"), call.valid, call.outcome
        case Step(event=event):
            return event.type if event else "words"
    return None

"""Finding flaky scenarios: those that one model both passed and failed on one commit."""

from collections.abc import Iterator, Mapping, Sequence

from django.db.models import Count, F, Q
from django.db.models.functions import Least

from parity.gate.release.attempts import Counted
from parity.gate.release.items import Slot, finished_once
from parity.gate.sides import Side
from parity.models import Run, Trial
from parity.models.releases import Flake
from runtime.formats.summary import Status

KEPT_A_SIDE = 100


def find_flakes(counted: Mapping[Slot, Counted], runs: Mapping[int, Run]) -> list[Flake]:
    """Earlier attempts are read too: a pass on the second try is the commonest flake."""
    found: list[Flake] = []
    for side in Side:
        # A pinned baseline's flakes belong to the commit that it ran on.
        attempts = () if counted[side].pinned else counted[side].attempts
        items = (item for attempt in attempts for item in attempt.items)
        finished = [runs[item.id] for item in finished_once(items)]
        found += _flakes(side, [run for run in finished if _alike(run, finished[-1])])
    return found


def _alike(run: Run, other: Run) -> bool:
    return (run.mode, run.contract) == (other.mode, other.contract)


def _flakes(side: Side, runs: Sequence[Run]) -> Iterator[Flake]:
    if not runs:
        return
    mixed = (
        Trial.objects.filter(run__in=runs)
        .values_list("scenario_id")
        .annotate(
            passed=Count("id", filter=Q(status=Status.PASS)),
            failed=Count("id", filter=Q(status=Status.FAIL)),
        )
        .filter(passed__gt=0, failed__gt=0)
        .order_by(Least(F("passed"), F("failed")).desc(), "scenario_id")
    )
    for scenario_id, passed, failed in mixed[:KEPT_A_SIDE]:
        yield Flake(
            side=side.value,
            model=runs[-1].model,
            scenario=scenario_id,
            passed=passed,
            scored=passed + failed,
        )

"""Runs many trials at once in one process, keeping each result as it arrives."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence

from runtime.formats.errors import LimitError
from runtime.formats.limits import MAX_TRIALS
from runtime.formats.summary import TrialResult
from runtime.scenarios.records import TrialRecord, unrun
from runtime.scenarios.scenario import Scenario


class Suite:
    """However `run` is left, `results` accounts for every planned trial."""

    def __init__(self, scenarios: Sequence[Scenario], trials: int) -> None:
        self.planned = len(scenarios) * trials
        if self.planned > MAX_TRIALS:
            raise LimitError(
                f"{len(scenarios):,} scenarios of {trials:,} trials are more than the limit of "
                f"{MAX_TRIALS:,} trials a summary."
            )
        self.stop_cause: str | None = None
        self._scenarios = scenarios
        self._numbers = range(1, trials + 1)
        self._finished: dict[tuple[str, int], TrialResult] = {}
        self._workers: list[asyncio.Task[None]] = []

    @property
    def results(self) -> dict[str, list[TrialResult]]:
        missing = unrun(self.stop_cause or "the run ended first.")
        return {
            scenario.id: [self._finished.get((scenario.id, n), missing) for n in self._numbers]
            for scenario in self._scenarios
        }

    async def run(
        self,
        run_one: Callable[[Scenario, int], Awaitable[TrialRecord]],
        concurrency: int,
        on_trial: Callable[[TrialRecord], None],
    ) -> None:
        # Round by round, so that a run cut short has still touched every scenario.
        queue = ((scenario, number) for number in self._numbers for scenario in self._scenarios)

        async def work(queue: Iterator[tuple[Scenario, int]]) -> None:
            while self.stop_cause is None and (job := next(queue, None)):
                try:
                    record = await run_one(*job)
                    self._finished[record.scenario_id, record.trial] = record.result
                    on_trial(record)
                except OSError as error:  # Such as a full disk.
                    self.stop(f"a trial's files could not be written: {error.strerror}.")
                    return
                if record.stops_run and (failure := record.failure):
                    self.stop(failure.describe())

        async with asyncio.TaskGroup() as group:
            workers = min(concurrency, self.planned)
            self._workers = [group.create_task(work(queue)) for _ in range(workers)]

    def stop(self, cause: str) -> None:
        """Drop the trials in flight and start no more."""
        self.stop_cause = self.stop_cause or cause
        for worker in self._workers:
            worker.cancel()

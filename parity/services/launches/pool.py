"""Trials in flight, on an event loop with a thread of its own.

The task's thread is left to the database, so a busy loop cannot delay the renewal of a lease, and
a slow write cannot stall a model call.
"""

import asyncio
import logging
from collections.abc import Iterator, Mapping
from concurrent.futures import ALL_COMPLETED, FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Thread

from parity.services.launches.leases import Job
from runtime.contract import Contract
from runtime.failures import redact
from runtime.formats.summary import Status, TrialResult
from runtime.messages import Model, Request, Response
from runtime.scenarios import ScenarioPack, TrialRecord, run_trial

logger = logging.getLogger(__name__)

LINGER_SECONDS = 0.02
"""How long a finished trial waits for others to share its write."""


@dataclass
class Meter:
    """Counts tokens call by call, so that a trial which never finishes is counted too."""

    tokens: int = 0
    limit: int | None = None


@dataclass
class _Metered:
    model: Model
    meter: Meter

    @property
    def reference(self) -> str:
        return self.model.reference

    @property
    def context_window(self) -> int | None:
        return self.model.context_window

    async def complete(self, request: Request) -> Response:
        if self.meter.limit is not None and self.meter.tokens >= self.meter.limit:
            await asyncio.Future()  # The next exchange stops the launch, and drops this trial.
        response = await self.model.complete(request)
        self.meter.tokens += response.usage.input_tokens + response.usage.output_tokens
        return response

    async def aclose(self) -> None:
        await self.model.aclose()


class TrialPool:
    """`models` are by run id. The pool closes them."""

    def __init__(
        self, pack: ScenarioPack, models: Mapping[int, Model], seed: int, contract: Contract
    ) -> None:
        self._pack, self._seed, self._contract = pack, seed, contract
        self.meter = Meter()
        self._models = {run_id: _Metered(model, self.meter) for run_id, model in models.items()}
        self._futures: dict[Job, Future[TrialRecord]] = {}
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()

    @contextmanager
    def opened(self) -> Iterator[None]:
        thread = Thread(target=self._serve, name="trials", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._loop.call_soon_threadsafe(self._closing.set)
            thread.join()

    @property
    def running(self) -> list[Job]:
        return list(self._futures)

    def start(self, job: Job) -> None:
        self._futures[job] = asyncio.run_coroutine_threadsafe(self._run(job), self._loop)

    def drop(self, job: Job) -> None:
        self._futures.pop(job).cancel()

    def collect(self, timeout: float) -> dict[Job, TrialRecord]:
        """Wait for some trials to finish, and take them out of the pool."""
        if wait(self._futures.values(), timeout, FIRST_COMPLETED).done:
            wait(self._futures.values(), LINGER_SECONDS, ALL_COMPLETED)
        done = [job for job, future in self._futures.items() if future.done()]
        return {job: self._futures.pop(job).result() for job in done}

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._close_when_asked())

    async def _close_when_asked(self) -> None:
        await self._closing.wait()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        for model in self._models.values():
            await model.aclose()

    async def _run(self, job: Job) -> TrialRecord:
        try:
            return await run_trial(
                self._pack.scenario(job.scenario_key),
                job.number,
                seed=self._seed,
                model=self._models[job.run_id],
                contract=self._contract,
            )
        except Exception as error:
            logger.exception("Trial %s could not be run", job.trial_id)
            cause = redact(f"The worker could not run it: {error!r}")
            return TrialRecord(
                scenario_id=job.scenario_key,
                trial=job.number,
                seed=self._seed,
                result=TrialResult(status=Status.INFRA, details=cause),
            )

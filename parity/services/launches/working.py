"""A worker's share of a launch. Any number of workers may call `work_on`, any number of times."""

import logging
import time
from dataclasses import dataclass, field

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction

from parity.background import stopping
from parity.models import Launch, Run
from parity.models.launches import IN_PROGRESS
from parity.models.trials import TrialState
from parity.services.launches.finishing import finish_if_done
from parity.services.launches.leases import Job, Leases, Reply, Report, lock_launch, stop_early
from parity.services.launches.pool import TrialPool
from parity.services.packs import runnable_pack, runnable_pack_ids
from runtime.contract import Contract
from runtime.failures import redact
from runtime.formats.errors import InputError
from runtime.providers import open_model, parse_reference, provider_status
from runtime.scenarios import TrialRecord

logger = logging.getLogger(__name__)

FIRST_WAVE = 2
FIRST_WAVE_SECONDS = 1.0


def runs_for_this_worker(launch: Launch) -> list[Run]:
    """Those with trials to start that this process has the keys and the pack for."""
    if launch.pack not in runnable_pack_ids():
        return []
    return [
        run
        for run in launch.runs.all()
        if provider_status(parse_reference(run.model)[0]).configured
        and run.trials.filter(status=TrialState.QUEUED).exists()
    ]


def work_on(launch_id: int) -> None:
    """Run the launch's queued trials until none is left. Blocks, and needs no broker."""
    launch = Launch.objects.filter(pk=launch_id, status__in=IN_PROGRESS).first()
    if launch is None or not (runs := runs_for_this_worker(launch)):
        return
    try:
        pool = _prepare(launch, runs)
    except Exception as error:
        # Every later wake would meet the same fault, and the launch would wait without a word.
        logger.warning("Launch %s cannot start", launch_id, exc_info=True)
        with transaction.atomic():
            if current := lock_launch(launch_id):
                stop_early(current, redact(str(error) or repr(error)))
    else:
        leases = Leases(launch_id, [run.pk for run in runs])
        with pool.opened():
            _work(pool, leases, Pace(has_budget=bool(launch.token_budget)))
        leases.hand_back()
    finish_if_done(launch)


def _prepare(launch: Launch, runs: list[Run]) -> TrialPool:
    pack = runnable_pack(launch.pack)
    if pack.digest != launch.pack_digest:
        raise InputError(f'A worker\'s copy of the pack "{launch.pack}" is not the one launched.')
    models = {run.pk: open_model(run.model) for run in runs}
    return TrialPool(pack, models, launch.seed, Contract(launch.contract))


@dataclass
class Pace:
    """How many trials to keep in flight.

    Few at first, so that a bad key is met by a trial or two. Under a budget, only as many as it is
    likely to pay for, since a trial that is cut off is wasted.
    """

    has_budget: bool
    tokens_left: int | None = None
    trials: int = 0
    tokens: int = 0
    started: float = field(default_factory=time.monotonic)

    def note(self, record: TrialRecord) -> None:
        self.trials += 1
        self.tokens += record.result.tokens

    @property
    def in_flight(self) -> int:
        most: int = settings.TRIALS_IN_FLIGHT
        is_early = time.monotonic() - self.started < FIRST_WAVE_SECONDS
        if not self.trials and (is_early or self.has_budget):
            return min(most, FIRST_WAVE)
        if self.tokens_left is None or not self.tokens:
            return most
        # The first few trials may be of the cheapest scenario, so their average is trusted slowly.
        affordable = self.tokens_left * self.trials // self.tokens
        return min(most, FIRST_WAVE + self.trials, max(1, affordable))


def _work(pool: TrialPool, leases: Leases, pace: Pace) -> None:
    tick = min(settings.LEASE_SECONDS / 4, 1.0)
    finished: dict[Job, TrialRecord] = {}
    tokens_written = 0
    while True:
        is_last, tokens, running = stopping.is_set(), pool.meter.tokens, pool.running
        room = 0 if is_last else max(0, pace.in_flight - len(running))
        reply = _try_exchange(leases, Report(finished, running, tokens - tokens_written, room))
        if reply:
            finished, tokens_written, pace.tokens_left = {}, tokens, reply.tokens_left
            if reply.tokens_left is not None:
                pool.meter.limit = tokens + reply.tokens_left
            for job in reply.lost:
                pool.drop(job)
            for job in reply.granted:
                pool.start(job)
        else:
            stopping.wait(tick)
        if is_last or (reply and not pool.running):
            return
        for job, record in pool.collect(tick).items():
            finished[job] = record
            pace.note(record)


def _try_exchange(leases: Leases, report: Report) -> Reply | None:
    """Results that have been paid for are kept until the database is back."""
    try:
        return leases.exchange(report)
    except (OperationalError, InterfaceError) as error:
        logger.warning("The database did not take a batch of trials; trying again: %s", error)
        connection.close()
        return None

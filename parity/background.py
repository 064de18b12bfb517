"""Work that happens outside a request: waking a task, and jobs that run on a timer.

The database is the record and the broker only wakes workers. A wake may be lost or repeated, so
each task finds its work in the database, and a periodic job picks up whatever was missed.
"""

import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from celery import current_app
from django.db import transaction

logger = logging.getLogger(__name__)

JobT = TypeVar("JobT", bound=Callable[[], object])


@dataclass(frozen=True)
class PeriodicJob:
    run: Callable[[], object]
    seconds: float


periodic_jobs: list[PeriodicJob] = []

# Set when this worker is asked to stop: a long task should hand its work back and return.
stopping = threading.Event()


def every(seconds: float) -> Callable[[JobT], JobT]:
    """Run a function in each worker, at its start and then this often, broker or no broker."""

    def register(job: JobT) -> JobT:
        periodic_jobs.append(PeriodicJob(job, seconds))
        return job

    return register


def wake(task_name: str, *arguments: int | str) -> None:
    """Ask for a task to run once the current transaction commits. Never raises or waits."""
    transaction.on_commit(lambda: _sender.submit(task_name, arguments), robust=True)


def broker_problem() -> str | None:
    """Why the broker cannot be reached just now, or None. Waits a few seconds at most."""
    try:
        with current_app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception as error:
        return str(error) or type(error).__name__
    return None


class _Sender:
    """Talks to the broker on a thread of its own, so that no request waits for it."""

    REST_SECONDS = 2.0

    def __init__(self) -> None:
        self._reset()
        # The web server forks after its set-up, and a fork leaves threads behind.
        os.register_at_fork(before=lambda: wait(self._newest), after_in_child=self._reset)

    def _reset(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="wake")
        self._newest: list[Future[None]] = []
        self._resting_until = 0.0

    def submit(self, task_name: str, arguments: tuple[int | str, ...]) -> None:
        self._newest = [self._thread.submit(self._send, task_name, arguments)]

    def _send(self, task_name: str, arguments: tuple[int | str, ...]) -> None:
        # Dropping wakes for a moment after a failure keeps an outage from piling them up.
        if time.monotonic() < self._resting_until:
            return
        try:
            current_app.send_task(task_name, arguments, ignore_result=True)
        except Exception as error:
            self._resting_until = time.monotonic() + self.REST_SECONDS
            logger.warning("The broker did not take %s; it will run later: %s", task_name, error)


_sender = _Sender()

"""Running a worker until a signal stops it."""

import logging
import os
import pkgutil
import signal
import socket
import time
from contextlib import suppress
from importlib import import_module

from celery.worker import state
from django.db import Error

import parity.tasks
from openclaw_site.celery import app
from openclaw_site.stop_signals import on_stop_signal
from openclaw_site.worker.pool import TwoLanePool
from openclaw_site.worker.timers import start_timer
from parity.background import PeriodicJob, broker_problem, periodic_jobs, stopping
from parity.services.workers import HEARTBEAT_SECONDS, forget_worker, record_heartbeat

logger = logging.getLogger(__name__)

SHORT_TASK_THREADS = 8
TIMER_GRACE_SECONDS = 5


def run_worker() -> int:
    """Returns the exit status."""
    for module in pkgutil.iter_modules(parity.tasks.__path__):
        import_module(f"parity.tasks.{module.name}")

    name = f"{socket.gethostname()}:{os.getpid()}"
    controller = app.WorkController(
        hostname=name,
        pool_cls=TwoLanePool,
        concurrency=SHORT_TASK_THREADS,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    on_stop_signal(_ask_to_stop)

    def heartbeat() -> None:
        record_heartbeat(name, reaches_broker=broker_problem() is None)

    jobs = [PeriodicJob(heartbeat, HEARTBEAT_SECONDS), *periodic_jobs]
    timers = [start_timer(job, stopping) for job in jobs]
    logger.info("Worker %s started", name)
    try:
        controller.start()
    finally:
        stopping.set()
        deadline = time.monotonic() + TIMER_GRACE_SECONDS
        for timer in timers:
            timer.join(max(0, deadline - time.monotonic()))
        with suppress(Error):
            forget_worker(name)
    logger.info("Worker %s stopped", name)
    return int(controller.exitcode or 0)


def _ask_to_stop(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)  # A second signal ends the process at once.
    stopping.set()
    state.should_stop = os.EX_OK

"""Periodic jobs, each on a thread of its own so that a slow one delays no other."""

import logging
from threading import Event, Thread

from django.db import connections

from parity.background import PeriodicJob

logger = logging.getLogger(__name__)


def start_timer(job: PeriodicJob, stop: Event) -> Thread:
    timer = Thread(target=_repeat, args=(job, stop), name=job.run.__name__, daemon=True)
    timer.start()
    return timer


def _repeat(job: PeriodicJob, stop: Event) -> None:
    while not stop.is_set():
        try:
            job.run()
        except Exception:
            logger.exception("The periodic job %s failed; it will run again", job.run.__name__)
        finally:
            connections.close_all()
        stop.wait(job.seconds)

"""Tasks that leave a mark, for tests of the worker itself."""

import os
from pathlib import Path

from celery import shared_task

from parity.background import every, stopping


def mark(path):
    with Path(path).open("a") as file:
        file.write("x")


@shared_task(name="probe.short")
def short(path):
    mark(path)


@shared_task(name="probe.long", long_running=True)
def long(path):
    mark(path)
    stopping.wait()
    mark(f"{path}.handed-back")


@every(0.1)
def tick_then_fail():
    if path := os.environ.get("PROBE_TICKS"):
        mark(path)
        raise RuntimeError("a job that always fails")

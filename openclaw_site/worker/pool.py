"""Celery's thread pool, with a separate lane for tasks declared `long_running=True`."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery.concurrency import thread
from celery.concurrency.base import apply_target
from django.conf import settings
from django.db import connections


class TwoLanePool(thread.TaskPool):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.long_lane = ThreadPoolExecutor(settings.WORKER_LONG_TASKS, "long-task")

    def on_apply(
        self,
        target: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any] | None = None,
        callback: Callable[..., Any] | None = None,
        accept_callback: Callable[..., Any] | None = None,
        **_: Any,
    ) -> thread.ApplyResult:
        task = self.app.tasks[args[0]]
        lane = self.long_lane if getattr(task, "long_running", False) else self.executor
        return thread.ApplyResult(
            lane.submit(_run, target, args, kwargs, callback, accept_callback)
        )

    def on_stop(self) -> None:
        self.long_lane.shutdown(cancel_futures=True)
        super().on_stop()


def _run(*call: Any) -> None:
    try:
        apply_target(*call)
    finally:
        connections.close_all()

"""The status page: the database, the broker and the workers."""

import time

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from parity.background import broker_problem
from parity.services.workers import live_workers


@require_safe
@never_cache
@login_required
def status(request: HttpRequest) -> HttpResponse:
    started = time.perf_counter()
    workers = list(live_workers())
    database_milliseconds = (time.perf_counter() - started) * 1000
    problem = broker_problem()
    ready_workers = sum(worker.reaches_broker for worker in workers)
    context = {
        "healthy": ready_workers > 0 and not problem,
        "database": connection.display_name,
        "database_milliseconds": database_milliseconds,
        "uses_redis": bool(settings.REDIS_URL),
        "broker_problem": problem,
        "workers": workers,
        "ready_workers": ready_workers,
    }
    return render(request, "status.html", context)

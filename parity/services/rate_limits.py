"""Requests a minute, counted across processes without a write for each request."""

import threading
import time
from collections import Counter
from collections.abc import Callable

from django.db import transaction

from parity.models.rate_limits import RateCount


class RateLimiter:
    """Counts in memory, and adds to the database each time a caller has used 1% of the limit.

    So a quiet caller costs no query, and each process can let at most 1% too many through.
    """

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._minute = 0
        self._seen: Counter[str] = Counter()
        self._spent: set[str] = set()

    def count(self, caller: str, limit: int) -> int:
        """Count a request: 0 if it may go ahead, or else the seconds to wait. Limit 0 is none."""
        if limit <= 0:
            return 0
        minute, second = divmod(int(self._clock()), 60)
        batch = max(1, limit // 100)
        with self._lock:
            if minute != self._minute:
                self._minute, self._seen, self._spent = minute, Counter(), set()
            spent = self._spent
            if caller in spent:
                return 60 - second
            self._seen[caller] += 1
            if self._seen[caller] % batch:
                return 0
        if _report(caller, minute, batch) <= limit:
            return 0
        spent.add(caller)
        return 60 - second


@transaction.atomic
def _report(caller: str, minute: int, requests: int) -> int:
    row, created = RateCount.objects.select_for_update().get_or_create(
        caller=caller, minute=minute, defaults={"count": requests}
    )
    if created:
        RateCount.objects.filter(minute__lt=minute - 1).delete()
    else:
        row.count += requests
        row.save(update_fields=["count"])
    return row.count

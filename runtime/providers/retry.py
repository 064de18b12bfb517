"""The retry loop. The SDKs' own are off: they go by status, and so would retry a spent quota."""

import asyncio
import logging
import math
import random
from dataclasses import replace

from runtime.failures import FailureKind, ProviderError
from runtime.messages import Model, Request, Response

FIRST_DELAY = 0.5
MAX_BACKOFF = 8.0
MAX_RETRY_AFTER = 60.0

log = logging.getLogger(__name__)


def delay_before_retry(error: ProviderError, retries_taken: int) -> float | None:
    """Seconds to wait, or None when this call should not be made again."""
    if not error.failure.retryable or error.failure.kind is FailureKind.AUTH_REFRESH:
        return None
    if error.retry_after is None:
        backoff = min(FIRST_DELAY * 2.0 ** min(retries_taken, 10), MAX_BACKOFF)
        return backoff * random.uniform(0.75, 1.0)
    if error.retry_after > MAX_RETRY_AFTER:
        return None
    # Never sooner than asked, and not at the same instant as every other trial.
    return error.retry_after + random.uniform(0.0, 0.25)


class Retrying:
    """Repeats a call while its failure is of a kind that waiting can mend."""

    def __init__(self, model: Model, max_retries: int) -> None:
        self._model = model
        self._max_retries = max_retries
        self.reference = model.reference
        self.context_window = model.context_window

    async def complete(self, request: Request) -> Response:
        retries = 0
        while True:
            try:
                return await self._model.complete(request)
            except ProviderError as error:
                delay = delay_before_retry(error, retries)
                if delay is None or retries >= self._max_retries:
                    _explain_long_wait(error)
                    raise
                log.info("%s: %s. Trying again in %.1f s.", self.reference, error, delay)
            await asyncio.sleep(delay)
            retries += 1

    async def aclose(self) -> None:
        await self._model.aclose()


def _explain_long_wait(error: ProviderError) -> None:
    wait = error.retry_after or 0.0
    if error.failure.retryable and MAX_RETRY_AFTER < wait < math.inf:
        advice = f"The provider asks for a wait of {math.ceil(wait):,} seconds. Try again then."
        error.failure = replace(error.failure, next_step=advice)

"""Learns the most that a model may write, from its refusal of a larger reservation.

The reservation is our choice, so that refusal must not be scored against the model.
"""

from dataclasses import replace

from runtime.failures import FailureKind, ProviderError
from runtime.failures.figures import output_cap
from runtime.messages import Model, Request, Response


class WithinOutputCap:
    def __init__(self, model: Model, default_reservation: int | None) -> None:
        self._model = model
        self._default = default_reservation
        self._cap: int | None = None
        self.reference = model.reference
        self.context_window = model.context_window

    async def complete(self, request: Request) -> Response:
        if self._exceeds(request, self._cap):
            request = replace(request, max_output_tokens=self._cap)
        try:
            return await self._model.complete(request)
        except ProviderError as error:
            cap = output_cap(error.failure.message)
            if error.failure.kind is not FailureKind.BAD_REQUEST or not self._exceeds(request, cap):
                raise
        self._cap = cap
        return await self._model.complete(replace(request, max_output_tokens=cap))

    async def aclose(self) -> None:
        await self._model.aclose()

    def _exceeds(self, request: Request, cap: int | None) -> bool:
        reserved = request.max_output_tokens or self._default
        return bool(reserved and cap and reserved > cap)

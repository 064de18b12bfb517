"""Everything that is kept of a trial."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from runtime.failures import Failure, FailureKind
from runtime.formats.summary import Status, TrialResult
from runtime.messages import Image
from runtime.turns import TurnResult

# These would fail every other trial in the same way.
_HOPELESS = frozenset(
    {
        FailureKind.AUTH_INVALID,
        FailureKind.AUTH_SCOPE,
        FailureKind.AUTH_REFRESH,
        FailureKind.AUTH_HTML_403,
        FailureKind.PERMISSION,
        FailureKind.QUOTA,
        FailureKind.MODEL_NOT_FOUND,
    }
)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class CheckResult(_Frozen):
    name: str
    passed: bool
    expected: str
    actual: str

    def describe(self) -> str:
        return f"{self.name}: expected {self.expected}, but {self.actual}"


class TurnRecord(_Frozen):
    """`picture` is the one generated for this turn. A turn lost to an outage has no checks."""

    result: TurnResult
    checks: tuple[CheckResult, ...] = ()
    picture: Image | None = None


class TrialRecord(_Frozen):
    """`result` goes in the summary; its `details` give the cause of a fail or an `infra`.

    `model_dump_json` and `model_validate_json` store and restore it.
    """

    version: Literal[1] = 1
    scenario_id: str
    trial: int
    seed: int
    result: TrialResult
    failure: Failure | None = None
    turns: tuple[TurnRecord, ...] = ()

    @property
    def failed_checks(self) -> tuple[CheckResult, ...]:
        return tuple(check for turn in self.turns for check in turn.checks if not check.passed)

    @property
    def stops_run(self) -> bool:
        """Whether going on with this model is pointless until someone acts on `failure`."""
        return self.failure is not None and self.failure.kind in _HOPELESS


def unrun(cause: str) -> TrialResult:
    """The result of a trial that was planned and never finished."""
    return TrialResult(status=Status.INFRA, details=f"Not run: {cause}")

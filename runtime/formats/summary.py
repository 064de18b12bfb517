"""`qa-suite-summary.json`: OpenClaw's format, and the `trials` and `run` keys that we add."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from math import isfinite
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictBool,
    ValidationInfo,
    model_validator,
)

from runtime.formats.fields import Name, Record, Text, clean_text, name_key
from runtime.formats.limits import MAX_MODEL_LENGTH
from runtime.formats.packs import Pack

SUMMARY_FILE = "qa-suite-summary.json"
PRODUCER = "openclaw-parity"
"""How our own summaries and JUnit files say that they are about this runtime."""
FIRST_FAILURE = "First failure: "
"""In our own summaries, where a scenario's details go from figures to a cause."""


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"
    INFRA = "infra"


class Flag(StrEnum):
    PLAN_ONLY = "plan_only"
    UNSAFE_REPLAY = "unsafe_replay"
    FALSE_ELEVATED_ADVICE = "false_elevated_advice"


class Mode(StrEnum):
    LIVE = "live"
    MOCK = "mock"
    UNKNOWN = "unknown"


SCENARIO_STATUSES = {
    "pass": Status.PASS,
    "fail": Status.FAIL,
    "skip": Status.SKIP,
    "skipped": Status.SKIP,
}
TRIAL_STATUSES = {"pass": Status.PASS, "fail": Status.FAIL, "infra": Status.INFRA}


def _whole(key: str, value: object) -> object:
    if isinstance(value, float) and isfinite(value) and (value.is_integer() or key == "durationMs"):
        return round(value)
    return value


def _word(text: str, info: ValidationInfo) -> str:
    # Nearly every word is a status spelt as we spell it, and there is one for each trial.
    return text if text in TRIAL_STATUSES else name_key(clean_text(text, info))


Word = Annotated[str, AfterValidator(_word)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1, strict=True)]
ModelName = Annotated[Text, Field(max_length=MAX_MODEL_LENGTH), AfterValidator(str.strip)]
NullAsEmpty = BeforeValidator(lambda items: () if items is None else items)
# One bad item is enough to report; collecting an error for each would let a file stall the reader.
FirstError = Field(fail_fast=True)
_UNTIDY = frozenset({type(None), float})


class _Row(Record):
    """A step or a trial. pandas saves a gap in a table as null, and then a count as 3.0."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, row: object) -> object:
        if not isinstance(row, dict) or _UNTIDY.isdisjoint(map(type, row.values())):
            return row
        return {
            k: _whole(k, value) for k, value in row.items() if value is not None or k == "status"
        }


class Step(_Row):
    name: Text = ""
    status: Word
    details: Text | None = None

    @property
    def outcome(self) -> Status:
        return SCENARIO_STATUSES.get(self.status, Status.FAIL)


class TrialResult(_Row):
    status: Word
    stopped: StrictBool = False
    fake_success: StrictBool = False
    tool_calls: Count = 0
    valid_tool_calls: Count = 0
    details: Text | None = None
    flags: Annotated[tuple[Word, ...], FirstError] = ()
    steers: Count | None = None
    compactions: Count | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    duration_ms: Count | None = None

    @model_validator(mode="after")
    def _valid_calls_are_calls(self) -> Self:
        if self.valid_tool_calls > self.tool_calls:
            raise ValueError(
                f"has more validToolCalls ({self.valid_tool_calls}) "
                f"than toolCalls ({self.tool_calls})"
            )
        return self

    @property
    def outcome(self) -> Status:
        return TRIAL_STATUSES.get(self.status, Status.FAIL)

    @property
    def tokens(self) -> int:
        return (self.input_tokens or 0) + (self.output_tokens or 0)


def status_of_trials(outcomes: Iterable[Status]) -> Status:
    """Pass when every scored trial passed; `infra` when there were trials but none was scored."""
    found = set(outcomes)
    weakest_first = (Status.FAIL, Status.PASS, Status.INFRA)
    return next((status for status in weakest_first if status in found), Status.SKIP)


class ScenarioResult(Record):
    name: Name
    status: Word
    details: Text | None = None
    steps: Annotated[tuple[Step, ...], FirstError, NullAsEmpty] = ()
    trials: Annotated[tuple[TrialResult, ...], FirstError] | None = None

    @classmethod
    def from_trials(
        cls,
        name: str,
        trials: Sequence[TrialResult],
        details: str | None = None,
        steps: Sequence[Step] = (),
    ) -> Self:
        status = status_of_trials(trial.outcome for trial in trials)
        # OpenClaw's gate knows no `infra`.
        written = Status.SKIP if status is Status.INFRA else status
        return cls(
            name=name, status=written, details=details, steps=tuple(steps), trials=tuple(trials)
        )

    @property
    def stated_outcome(self) -> Status:
        return SCENARIO_STATUSES.get(self.status, Status.FAIL)

    @property
    def outcome(self) -> Status:
        """The stated status, unless the trials show something weaker."""
        if self.trials is None:
            return self.stated_outcome
        one_of_each = {trial.status: trial for trial in self.trials}.values()
        measured = status_of_trials(trial.outcome for trial in one_of_each)
        skip_stands = self.stated_outcome is Status.SKIP and measured is not Status.INFRA
        return self.stated_outcome if skip_stands or measured is Status.PASS else measured

    @property
    def text(self) -> str:
        """The scenario's details and its steps': what the inferred metrics read."""
        parts = (self.details, *(step.details for step in self.steps))
        return "\n".join(dict.fromkeys(part for part in parts if part))


class RunInfo(Record):
    started_at: Text | None = None
    finished_at: Text | None = None
    provider_mode: Text | None = None
    primary_model: ModelName | None = None
    primary_provider: ModelName | None = None
    primary_model_name: ModelName | None = None
    alternate_model: ModelName | None = None
    alternate_provider: ModelName | None = None
    alternate_model_name: ModelName | None = None
    fast_mode: Any = None
    concurrency: Any = None
    scenario_ids: Any = None
    producer: Text | None = None
    contract: ModelName | None = None
    seed: Any = None
    pack: Pack | None = None

    @property
    def model(self) -> str:
        """`provider/model` as far as the file says it, or empty."""
        name = self.primary_model or self.primary_model_name or ""
        provider = self.primary_provider
        if name and provider and not name.lower().startswith(f"{provider.lower()}/"):
            return f"{provider}/{name}"
        return name

    @property
    def mode(self) -> Mode:
        stated = name_key(self.provider_mode or "")
        known = (mode for mode in (Mode.LIVE, Mode.MOCK) if stated.startswith(mode))
        return next(known, Mode.UNKNOWN)


class Summary(Record):
    scenarios: Annotated[tuple[ScenarioResult, ...], FirstError]
    counts: Any = None
    run: Annotated[RunInfo, BeforeValidator(lambda run: {} if run is None else run)] = Field(
        default_factory=RunInfo
    )

    @property
    def real_counts(self) -> dict[str, int]:
        stated = [scenario.stated_outcome for scenario in self.scenarios]
        return {
            "total": len(stated),
            "passed": stated.count(Status.PASS),
            "failed": stated.count(Status.FAIL),
        }

    def to_bytes(self) -> bytes:
        """The file, with `counts` worked out from the scenarios."""
        counted = self.model_copy(update={"counts": self.real_counts})
        return counted.model_dump_json(indent=1, exclude_none=True).encode() + b"\n"

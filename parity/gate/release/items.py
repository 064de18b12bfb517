"""A piece of evidence, as far as the release gate needs to know it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from parity.gate.sides import Side
from runtime.formats.junit import SuiteName

Slot = Side | SuiteName
"""The five places that evidence can fill."""


class Subject(StrEnum):
    EXTERNAL = "external"
    RUNTIME = "runtime"

    @property
    def description(self) -> str:
        return "an external build" if self is Subject.EXTERNAL else "the built-in runtime"


class Progress(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    VOID = "void"


@dataclass(frozen=True)
class Item:
    """One run or one suite result."""

    id: int
    slot: Slot
    arrival: int
    """Its place in the order in which the release's evidence arrived."""
    commit: str = ""
    committed_at: datetime | None = None
    attempt: str = ""
    shard_index: int | None = None
    shard_count: int | None = None
    subject: Subject = Subject.EXTERNAL
    progress: Progress = Progress.FINISHED
    withdrawn: bool = False
    model: str = ""
    pack: str = ""
    contract: str = ""
    cases_run: int = 0
    cases_failed: int = 0


def slot_name(slot: Slot) -> str:
    return f"{slot} run" if isinstance(slot, Side) else f"{slot} suite"

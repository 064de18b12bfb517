"""A piece of evidence, as far as the release gate needs to know it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from parity.gate.sides import Side
from runtime.formats.junit import SuiteName
from runtime.formats.summary import Mode

Slot = Side | SuiteName
"""The five places that evidence can fill."""
SLOTS: tuple[Slot, ...] = (*Side, *SuiteName)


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
    mode: Mode = Mode.LIVE
    content_hash: str = ""
    cases_run: int = 0
    cases_failed: int = 0
    first_try: int | None = None
    """For a retry of infra trials, the run whose scored trials it took over."""


def slot_name(slot: Slot) -> str:
    return f"{slot} run" if isinstance(slot, Side) else f"{slot} suite"


def finished_once(items: Iterable[Item]) -> list[Item]:
    """The finished runs, a retry standing in for the run whose trials it holds.

    Our own summaries carry their times, so two with the same content are one run sent twice.
    """
    finished = (item for item in items if item.progress is Progress.FINISHED)
    runs: dict[object, Item] = {}
    for item in {each.first_try or each.id: each for each in finished}.values():
        is_ours = item.subject is Subject.RUNTIME and item.content_hash
        runs.setdefault(item.content_hash if is_ours else item.id, item)
    return list(runs.values())


def is_copied(ours: Sequence[Item], theirs: Sequence[Item], accept_mock: bool) -> bool:
    """Whether both sides hold the same content, with no excuse.

    Two mock runs can match to the byte. Two live ones cannot, so nothing excuses those.
    """
    shared = {run.content_hash for run in ours} & {run.content_hash for run in theirs}
    twins = [run for run in (*ours, *theirs) if run.content_hash in shared]
    return any(run.mode is Mode.LIVE or not accept_mock for run in twins)

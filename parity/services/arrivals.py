"""What every piece of incoming evidence shares: where it is from, and the answer that it gets."""

import hashlib
import re
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from parity.access import Actor
from parity.gate.release.commits import for_commit
from parity.gate.release.standing import Standing
from parity.models import Release, Run, Source, SuiteResult
from runtime.formats.errors import InputError

MAX_SHARDS = 1_000
RecordT = TypeVar("RecordT", Run, SuiteResult)


def parse_commit(text: str) -> str:
    commit = text.strip().lower()
    if commit and not re.fullmatch("[0-9a-f]{4,64}", commit):
        raise InputError("A commit is a hash of 4 to 64 hex digits, not a branch or tag name.")
    return commit


def parse_shard(text: str) -> tuple[int, int] | None:
    if not text.strip():
        return None
    found = re.fullmatch("([0-9]{1,4}) */ *([0-9]{1,4})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS:
        raise InputError(f"A shard is I/N, such as 2/4: from 1/N to N/N, N up to {MAX_SHARDS:,}.")
    return int(found[1]), int(found[2])


@dataclass(frozen=True)
class Provenance:
    source: Source = Source.PUSH
    commit: str = ""
    committed_at: datetime | None = None
    attempt: str = ""
    shard: tuple[int, int] | None = None
    nightly: bool = False

    def fingerprint(self, *content: str) -> str:
        when = self.committed_at and self.committed_at.astimezone(UTC).isoformat()
        parts = (self.commit, when, self.attempt, self.shard, *content)
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def description(self) -> str:
        """The end of a sentence in the history."""
        attempt = f", attempt {self.attempt}" if self.attempt else ""
        shard = f", shard {self.shard[0]}/{self.shard[1]}" if self.shard else ""
        return f"{for_commit(self.commit)}{attempt}{shard}"


def arrive(release: Release, actor: Actor, provenance: Provenance) -> dict[str, Any]:
    """Take the locked release's next place in line. Returns the new record's common fields."""
    # CI may say that a release is a nightly, but only before it has any runs to hide.
    if provenance.nightly and not release.nightly and not release.runs.exists():
        release.nightly = True
    release.arrivals += 1
    index, count = provenance.shard or (None, None)
    fields = {k: v for k, v in asdict(provenance).items() if k not in ("shard", "nightly")}
    return fields | {
        "release": release,
        "arrival": release.arrivals,
        "shard_index": index,
        "shard_count": count,
        "sent_by": actor.name,
    }


@dataclass(frozen=True)
class Receipt(Generic[RecordT]):
    record: RecordT
    created: bool
    standing: Standing
    release: Release

"""Which attempt counts for one slot of one commit."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from parity.gate.release.items import Item, Progress, Slot, finished_once
from runtime.formats.packs import BUILT_IN_PACKS


class Gap(StrEnum):
    """Why a slot has nothing that counts."""

    NOTHING = "nothing"
    SHARDS = "shards"
    RUNNING = "running"
    CANCELLED = "cancelled"
    VOID = "void"


_GAPS = {
    Progress.VOID: Gap.VOID,
    Progress.CANCELLED: Gap.CANCELLED,
    Progress.QUEUED: Gap.RUNNING,
    Progress.RUNNING: Gap.RUNNING,
}
# Each built-in pack holds the smaller ones.
_SIZES = {pack_id: len(pack.scenarios) for pack_id, pack in BUILT_IN_PACKS.items()}


@dataclass(frozen=True)
class Attempt:
    items: tuple[Item, ...]
    """In order of arrival, with any shard that was later sent again."""

    @property
    def current(self) -> tuple[Item, ...]:
        return tuple({item.shard_index: item for item in self.items}.values())

    @property
    def missing_shards(self) -> list[int]:
        arrived = {item.shard_index for item in self.items}
        return [n for n in range(1, (self.items[0].shard_count or 0) + 1) if n not in arrived]

    @property
    def gap(self) -> Gap | None:
        found = {item.progress for item in self.current}
        stopped = next((gap for progress, gap in _GAPS.items() if progress in found), None)
        return stopped or (Gap.SHARDS if self.missing_shards else None)

    def setting(self, fixed_pack: str) -> tuple[str, str]:
        """The pack and the contract. A shard holds only part of a pack, so the largest names it."""
        widest = max(self.items, key=lambda item: _SIZES.get(item.pack, 0))
        # Running more or fewer scenarios beside the release's pack must not start a fresh pool.
        covers_fixed = 0 < _SIZES.get(fixed_pack, 0) <= _SIZES.get(widest.pack, 0)
        return fixed_pack if covers_fixed else widest.pack, widest.contract


@dataclass(frozen=True)
class Counted:
    slot: Slot
    attempts: tuple[Attempt, ...]
    items: tuple[Item, ...]
    """What counts, in order of arrival. Empty when there is a gap."""
    gap: Gap | None
    pinned: bool = False

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(item.id for item in self.items)

    @property
    def tries(self) -> int:
        """Earlier tries that were set aside, and this one. A shard sent again is one more."""
        if not self.items:
            return 0
        # The same content sent again, as when its mode is declared, is no other try.
        counting = {item.content_hash or item.id for item in self.items}
        set_aside = [
            [item for item in each.items if (item.content_hash or item.id) not in counting]
            for each in self.attempts
        ]
        resent = [item.shard_index for item in set_aside.pop()]
        return 1 + sum(map(bool, set_aside)) + max(map(resent.count, resent), default=0)


def group_attempts(items: Sequence[Item]) -> tuple[Attempt, ...]:
    """In order of first arrival, so that a late shard cannot revive an older attempt."""
    groups: dict[object, list[Item]] = {}
    stretches = groupby(items, key=lambda item: (item.attempt, item.shard_count))
    for place, ((attempt, shard_count), stretch) in enumerate(stretches):
        for item in stretch:
            # Shards with no attempt named belong together only while nothing comes between them.
            key = (attempt or place, shard_count) if shard_count else item.id
            groups.setdefault(key, []).append(item)
    return tuple(Attempt(tuple(group)) for group in groups.values())


def like_newest(attempts: Sequence[Attempt], fixed_pack: str) -> list[Attempt]:
    """The attempts that can be pooled with the newest."""
    newest = attempts[-1].setting(fixed_pack)
    return [each for each in attempts if each.setting(fixed_pack) == newest]


def count_slot(slot: Slot, items: Sequence[Item], *, pool: bool, fixed_pack: str = "") -> Counted:
    attempts = group_attempts(items)
    gap = attempts[-1].gap if attempts else Gap.NOTHING
    if gap:
        return Counted(slot, attempts, (), gap)
    counting = list(attempts[-1].current)
    if pool:
        alike = like_newest(attempts, fixed_pack)
        # An earlier run that finished later would change a look that had been taken.
        if any(each.gap is Gap.RUNNING for each in alike):
            return Counted(slot, attempts, (), Gap.RUNNING)
        counting = finished_once(item for each in alike for item in each.items)
    counting.sort(key=lambda item: item.arrival)
    return Counted(slot, attempts, tuple(counting), None)

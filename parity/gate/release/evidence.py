"""All of a release's evidence, and which of it counts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from parity.gate.release import commits
from parity.gate.release.attempts import Counted, count_slot
from parity.gate.release.items import Item, Slot, Subject
from parity.gate.sides import Side, can_pool, is_model_reference, same_model


@dataclass(frozen=True)
class Choices:
    """What a lead has decided about a release's evidence."""

    commit: str = ""
    models: Mapping[Side, str] = field(default_factory=dict)
    baseline: tuple[Item, ...] = ()
    pool_runs: bool = False
    pack: str = ""
    frozen_at: int | None = None
    """The last arrival that a sign-off covers."""
    frozen_commit: str = ""


class Evidence:
    def __init__(self, items: Iterable[Item], choices: Choices) -> None:
        self.choices = choices
        kept = sorted((item for item in items if not item.withdrawn), key=lambda item: item.arrival)
        self._sent = [item for item in kept if not self.came_late(item)]
        self.late = [item for item in kept if self.came_late(item)]

    def came_late(self, item: Item) -> bool:
        return self.choices.frozen_at is not None and item.arrival > self.choices.frozen_at

    @cached_property
    def subject(self) -> Subject | None:
        return self._sent[0].subject if self._sent else None

    @cached_property
    def _on_subject(self) -> list[Item]:
        return [item for item in self._sent if item.subject is self.subject]

    @cached_property
    def pinned_baseline(self) -> tuple[Item, ...]:
        return tuple(item for item in self.choices.baseline if not item.withdrawn)

    @cached_property
    def _models_seen(self) -> dict[Side, list[str]]:
        runs = {side: [i for i in self._on_subject if i.slot is side] for side in Side}
        runs[Side.BASELINE][:0] = self.pinned_baseline
        return {side: list(dict.fromkeys(r.model for r in runs[side] if r.model)) for side in Side}

    def model(self, side: Side) -> str:
        """The model that a lead set, else that of the side's first run."""
        return self.choices.models.get(side) or next(iter(self._models_seen[side]), "")

    def is_right_model(self, side: Side, model: str) -> bool:
        label = self.model(side)
        if not model or not label:
            return True
        if is_model_reference(label):
            return same_model(label, model)
        seen = self._models_seen[side]
        # Any other label may be only a name. One side still never mixes two models.
        return can_pool(label if label in seen else next(iter(seen), model), model)

    @cached_property
    def by_commit(self) -> dict[str, list[Item]]:
        """In order of first arrival."""
        forms = commits.longest_forms(item.commit for item in self._on_subject)
        groups: dict[str, list[Item]] = {}
        for item in self._on_subject:
            groups.setdefault(forms[item.commit], []).append(item)
        return groups

    def group_of(self, commit: str) -> str:
        found = commits.resolve(commit, self.by_commit)
        return commit if found is None else found

    @cached_property
    def shown_commit(self) -> str:
        if self.choices.frozen_at is not None:
            return self.group_of(self.choices.frozen_commit)
        if self.choices.commit:
            return self.group_of(self.choices.commit)
        return commits.newest(list(self.by_commit.items()))

    def counted(self, commit: str, slot: Slot) -> Counted:
        if slot is Side.BASELINE and self.pinned_baseline:
            pinned = [item for item in self.pinned_baseline if self.subject in (None, item.subject)]
            return replace(self._count(slot, pinned), pinned=True)
        return self.counted_own(commit, slot)

    def counted_own(self, commit: str, slot: Slot) -> Counted:
        """What the commit's own evidence gives, whatever baseline is pinned."""
        return self._count(slot, [i for i in self.by_commit.get(commit, ()) if i.slot is slot])

    def _count(self, slot: Slot, items: list[Item]) -> Counted:
        if not isinstance(slot, Side):
            return count_slot(slot, items, pool=False)
        runs = [item for item in items if self.is_right_model(slot, item.model)]
        return count_slot(slot, runs, pool=self.choices.pool_runs, fixed_pack=self.choices.pack)

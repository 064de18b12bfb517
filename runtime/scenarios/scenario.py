"""A scenario and a pack of them, loaded and ready to run."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from runtime.formats.errors import InputError
from runtime.formats.packs import Pack, PackScenario
from runtime.messages import Image
from runtime.scenarios.spec import ScenarioSpec
from runtime.scenarios.values import ALWAYS_THERE, draw_values


@dataclass(frozen=True)
class Scenario:
    """`entry` is what a gate knows of it; `attachments` are its picture files, by path."""

    entry: PackScenario
    spec: ScenarioSpec
    attachments: Mapping[str, Image]

    @property
    def id(self) -> str:
        return self.entry.id

    def values(self, seed: int, trial: int) -> dict[str, str]:
        return draw_values({**ALWAYS_THERE, **self.spec.values}, seed, self.id, trial)

    @cached_property
    def forces_compaction(self) -> bool:
        return any(name == "compacted_after_write" for _, name, _ in self.spec.checks())

    @cached_property
    def counts_writes(self) -> bool:
        """Such a scenario goes without `exec`: the ledger cannot tell what a command wrote."""
        names = {name for _, name, _ in self.spec.checks()}
        return self.forces_compaction or "written_once" in names

    @cached_property
    def needs_exec(self) -> bool:
        calls = (given for _, name, given in self.spec.checks() if name == "called")
        return any(call.tool == ("exec",) for call in calls)


@dataclass(frozen=True)
class ScenarioPack:
    pack: Pack
    scenarios: tuple[Scenario, ...]

    def scenario(self, id_or_title: str) -> Scenario:
        if (entry := self.pack.find(id_or_title)) is None:
            known = ", ".join(scenario.id for scenario in self.scenarios[:20])
            raise InputError(
                f'The pack "{self.pack.id}" has no scenario "{id_or_title}". It has: {known}.'
            )
        return self._by_id[entry.id]

    def select(self, ids: Iterable[str]) -> tuple[Scenario, ...]:
        """Those scenarios, in the pack's order; all of them when none is named."""
        wanted = {self.scenario(each).id for each in ids}
        return tuple(each for each in self.scenarios if not wanted or each.id in wanted)

    @cached_property
    def digest(self) -> str:
        """Differs whenever a trial could. Comments and layout in the files do not count."""
        parts = ((s.id, s.spec.model_dump(), s.attachments) for s in self.scenarios)
        return hashlib.sha256(repr(list(parts)).encode()).hexdigest()

    @cached_property
    def _by_id(self) -> dict[str, Scenario]:
        return {scenario.id: scenario for scenario in self.scenarios}

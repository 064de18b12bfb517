"""Which pack a comparison is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from runtime.formats.errors import InputError
from runtime.formats.packs import AGENTIC_12, BUILT_IN_PACKS, Pack, PackScenario
from runtime.formats.summary import Summary


class PackSource(StrEnum):
    NAMED = "named"
    EMBEDDED = "embedded"
    INFERRED = "inferred"


@dataclass(frozen=True)
class PackChoice:
    pack: Pack
    source: PackSource

    @property
    def explanation(self) -> str:
        why = {
            PackSource.NAMED: "it was asked for",
            PackSource.EMBEDDED: "the summaries name it",
            PackSource.INFERRED: "it is the smallest built-in pack that holds the scenarios found",
        }
        return f"The pack is {self.pack.id}: {why[self.source]}."


def choose_pack(named: Pack | str | None, summaries: Sequence[Summary]) -> PackChoice:
    if isinstance(named, Pack):
        return PackChoice(named, PackSource.NAMED)
    # A file cannot redefine a built-in pack, or it could pass on fewer scenarios under its name.
    packs = (summary.run.pack for summary in summaries)
    embedded = [BUILT_IN_PACKS.get(pack.id, pack) for pack in packs if pack]
    if named:
        return PackChoice(_by_id(named, embedded), PackSource.NAMED)
    if embedded:
        return PackChoice(_union(embedded), PackSource.EMBEDDED)
    return PackChoice(_smallest_built_in(summaries), PackSource.INFERRED)


def _by_id(pack_id: str, embedded: Sequence[Pack]) -> Pack:
    if pack_id in BUILT_IN_PACKS:
        return BUILT_IN_PACKS[pack_id]
    if matching := [pack for pack in embedded if pack.id == pack_id]:
        return _union(matching)
    raise InputError(
        f'The pack "{pack_id}" is neither built in ({", ".join(BUILT_IN_PACKS)}) '
        "nor embedded in these summaries."
    )


def _union(packs: Sequence[Pack]) -> Pack:
    """Where files embed different packs, every scenario of each is required."""
    merged = packs[0]
    for pack in packs[1:]:
        extra: list[PackScenario] = [
            each
            for each in pack.scenarios
            if not merged.find(each.id) and not merged.find(each.title)
        ]
        if extra:
            pack_id = merged.id if merged.id == pack.id else f"{merged.id}+{pack.id}"[:100]
            merged = Pack.model_construct(id=pack_id, scenarios=(*merged.scenarios, *extra))
    return merged


def _smallest_built_in(summaries: Sequence[Summary]) -> Pack:
    names = {result.name for summary in summaries for result in summary.scenarios}
    found = [name for name in names if AGENTIC_12.find(name)]
    return next(pack for pack in BUILT_IN_PACKS.values() if all(map(pack.find, found)))

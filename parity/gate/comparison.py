"""Both sides, scored on one pack and one basis: everything that a policy's rules may read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from parity.gate.metrics import Metrics, compute_metrics
from parity.gate.pack_choice import PackChoice, choose_pack
from parity.gate.scores import Basis, ScenarioScores, choose_basis, score_side
from parity.gate.sides import Side, label_for
from runtime.formats.packs import Pack
from runtime.formats.summary import Status
from runtime.formats.summary_reader import SummaryFile


@dataclass(frozen=True)
class SideResults:
    side: Side
    label: str
    files: tuple[SummaryFile, ...]
    pack: Pack
    scenarios: Mapping[str, ScenarioScores]
    """By scenario id, in the pack or not."""

    @cached_property
    def in_pack(self) -> tuple[ScenarioScores, ...]:
        found = (self.scenarios.get(scenario.id) for scenario in self.pack.scenarios)
        return tuple(each for each in found if each)

    @cached_property
    def outside_pack(self) -> tuple[ScenarioScores, ...]:
        required = {scenario.id for scenario in self.pack.scenarios}
        return tuple(self.scenarios[key] for key in sorted(self.scenarios.keys() - required))

    @cached_property
    def metrics(self) -> Metrics:
        return compute_metrics(self.in_pack)

    @property
    def has_repeats(self) -> bool:
        return any(each.scored > 1 for each in self.in_pack)

    @property
    def passed_under_half(self) -> bool:
        """A scenario counts by its share of passes; one that was never scored is left out."""
        scored = sum(bool(each.scores) for each in self.in_pack)
        unscored = len(self.in_pack) - scored
        return 2 * self.metrics.completion.rate * scored < len(self.pack.scenarios) - unscored

    @property
    def name(self) -> str:
        """For use in sentences: "the candidate (openai/gpt-5.4)"."""
        return f"the {self.side}" + ("" if self.label == self.side else f" ({self.label})")


@dataclass(frozen=True)
class Comparison:
    candidate: SideResults
    baseline: SideResults
    choice: PackChoice
    basis: Basis

    @property
    def pack(self) -> Pack:
        return self.choice.pack

    @property
    def sides(self) -> tuple[SideResults, SideResults]:
        return self.candidate, self.baseline

    def pairs(self) -> Iterator[tuple[ScenarioScores, ScenarioScores]]:
        """The candidate's and the baseline's scores for each pack scenario that both scored."""
        for ours in self.candidate.in_pack:
            theirs = self.baseline.scenarios.get(ours.scenario.id)
            if theirs and ours.scores and theirs.scores:
                yield ours, theirs

    @cached_property
    def rates_comparable(self) -> bool:
        """False once an outage has left a scenario out of one side's rates."""
        return not any(each.status is Status.INFRA for side in self.sides for each in side.in_pack)

    @property
    def same_content(self) -> bool:
        ours, theirs = ({file.content_hash for file in side.files} for side in self.sides)
        return not ours.isdisjoint(theirs)


def compare(
    candidate: Sequence[SummaryFile],
    baseline: Sequence[SummaryFile],
    *,
    candidate_label: str = "",
    baseline_label: str = "",
    pack: Pack | str | None = None,
    by_trial: bool = False,
) -> Comparison:
    """A side may have no files yet; its results are then empty."""
    summaries = [file.summary for file in (*candidate, *baseline)]
    choice = choose_pack(pack, summaries)
    basis = choose_basis(summaries, choice.pack)

    def results(side: Side, files: Sequence[SummaryFile], label: str, other: str) -> SideResults:
        own = [file.summary for file in files]
        scores = score_side(own, choice.pack, basis, by_trial=by_trial)
        name = label_for(side, label, other, files)
        return SideResults(side, name, tuple(files), choice.pack, scores)

    return Comparison(
        candidate=results(Side.CANDIDATE, candidate, candidate_label, baseline_label),
        baseline=results(Side.BASELINE, baseline, baseline_label, candidate_label),
        choice=choice,
        basis=basis,
    )

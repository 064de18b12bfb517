"""A release's stored evidence, in the form that the gate reads."""

from dataclasses import dataclass, replace

from parity.gate.policies import Policy
from parity.gate.release.evidence import Choices, Evidence
from parity.gate.release.standing import Standing, standing_of
from parity.gate.sides import Side
from parity.models import Release, Run, SuiteResult


@dataclass(frozen=True)
class StoredEvidence:
    release: Release
    runs: dict[int, Run]
    """By id: the release's own, and any pinned as its baseline."""
    suite_results: list[SuiteResult]
    evidence: Evidence

    def standing(self, record: Run | SuiteResult) -> Standing:
        item = record.as_item()
        if record.release_id != self.release.pk:
            # A baseline pinned from another release has that one's role and place in line.
            item = replace(item, slot=Side.BASELINE, arrival=0)
        return standing_of(item, self.evidence, self.release.accept_mock)


def load_evidence(release: Release) -> StoredEvidence:
    runs = list(release.runs.all())
    suite_results = list(release.suite_results.all())
    pinned = list(release.pinned_baseline.order_by("arrival"))
    sign_off = release.sign_off
    choices = Choices(
        commit=release.pinned_commit,
        models={
            Side.CANDIDATE: release.chosen_candidate_model,
            Side.BASELINE: release.chosen_baseline_model,
        },
        baseline=tuple(replace(run.as_item(), slot=Side.BASELINE) for run in pinned),
        pool_runs=release.policy == Policy.STATISTICAL,
        pack=release.pack,
        frozen_at=sign_off.last_arrival if sign_off else None,
        frozen_commit=sign_off.commit if sign_off else "",
    )
    items = [*(run.as_item() for run in runs), *(result.as_item() for result in suite_results)]
    by_id = {run.pk: run for run in (*pinned, *runs)}
    return StoredEvidence(release, by_id, suite_results, Evidence(items, choices))

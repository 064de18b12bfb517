"""Everything that the release page shows about one commit."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.urls import reverse

from parity.gate.outcomes import Changes
from parity.gate.release import goals
from parity.gate.release.findings import Finding, GoalStatus, Source
from parity.gate.release.items import Slot
from parity.gate.release.standing import Standing
from parity.gate.report_markdown import key_sentence, shown_k
from parity.gate.sides import Side
from parity.gate.words import listing
from parity.models import Assessment, Launch, Release, Run, SuiteResult, Verdict
from parity.queries.changes import changes_in
from parity.queries.differences import Plot, plot_differences
from parity.queries.gate import GateAnswer
from parity.queries.launches import LaunchProgress, launch_in_progress, launch_to_retry
from parity.queries.matrix import Row, trial_rows, verdict_rows
from parity.queries.metric_tiles import Tile, metric_tiles
from parity.services.evidence import StoredEvidence, load_evidence
from runtime.formats.junit import SuiteName

FINDINGS_SHOWN = 6
# By heading. Another commit's evidence is all on the page for that commit.
RECORDS_SHOWN = {"": 25, "Other commits": 4, "After sign-off": 25}


@dataclass(frozen=True)
class LinkedFinding:
    finding: Finding
    url: str


@dataclass(frozen=True)
class GoalRow:
    state: goals.GoalState
    findings: list[LinkedFinding]
    not_shown: int


@dataclass(frozen=True)
class EvidenceRow:
    record: Run | SuiteResult
    standing: Standing


class ReleasePage:
    def __init__(self, release: Release, assessment: Assessment) -> None:
        self.release, self.assessment = release, assessment
        self.answer = GateAnswer(release, assessment)
        self.commit = assessment.commit
        self.is_shown_commit = self.commit == release.commit
        self.query = "" if self.is_shown_commit else f"?commit={self.commit}"
        """Keeps the commit in links to the release's other pages."""

    @cached_property
    def stored(self) -> StoredEvidence:
        return load_evidence(self.release)

    @property
    def verdict(self) -> Verdict | None:
        return self.assessment.verdict

    @cached_property
    def runs(self) -> dict[Side, list[Run]]:
        """Those that count."""
        counted = {side: self.stored.evidence.counted(self.commit, side) for side in Side}
        return {side: [self.stored.runs[pk] for pk in counted[side].ids] for side in Side}

    @property
    def sides(self) -> list[dict[str, object]]:
        evidence = self.stored.evidence
        return [
            {
                "side": side,
                "model": evidence.model(side),
                "modes": sorted({run.mode for run in runs}),
                "pinned": side is Side.BASELINE and bool(evidence.pinned_baseline),
            }
            for side, runs in self.runs.items()
        ]

    @property
    def commits(self) -> list[str]:
        return list(reversed(self.stored.evidence.by_commit))

    @cached_property
    def tiles(self) -> list[Tile]:
        if self.verdict:
            return metric_tiles(
                {side: self.verdict.metrics[side] for side in Side}, self.verdict.statistics
            )
        alone = {side: runs[0].metrics for side, runs in self.runs.items() if len(runs) == 1}
        return metric_tiles({str(s): m for s, m in alone.items() if m}) if len(alone) == 1 else []

    @property
    def key_sentence(self) -> str:
        return key_sentence(self.verdict.document) if self.verdict else ""

    @property
    def differences(self) -> Plot | None:
        return plot_differences(self.verdict.statistics) if self.verdict else None

    @cached_property
    def shown_k(self) -> str:
        return shown_k(self.verdict.document) if self.verdict else ""

    @cached_property
    def matrix(self) -> list[Row]:
        if self.verdict:
            return verdict_rows(self.release.project, self.verdict, self.assessment.flakes)
        return trial_rows({side: [run.pk for run in runs] for side, runs in self.runs.items()})

    @cached_property
    def goal_rows(self) -> list[GoalRow]:
        rows = []
        for state in self.assessment.goals:
            findings = sorted(state.findings, key=lambda each: list(GoalStatus).index(each.status))
            shown = [self._linked(finding) for finding in findings[:FINDINGS_SHOWN]]
            rows.append(GoalRow(state, shown, len(findings) - len(shown)))
        return rows

    @cached_property
    def further_failures(self) -> list[str]:
        """The verdict's reasons that the goals do not already show."""
        shown = [each.finding.message for row in self.goal_rows for each in row.findings]
        failures = self.verdict.document["failures"] if self.verdict else []
        return [failure for failure in failures if not any(failure in text for text in shown)]

    @cached_property
    def changes(self) -> Changes | None:
        return changes_in(self.release, self.verdict) if self.verdict else None

    @property
    def tally(self) -> str:
        """Such as "2 failed, 1 waiting and 2 met"."""
        counts = Counter(state.status for state in self.assessment.goals)
        return listing(f"{counts[status]} {status}" for status in GoalStatus if counts[status])

    @cached_property
    def next_actions(self) -> list[LinkedFinding]:
        return [self._linked(finding) for finding in goals.next_actions(self.assessment.goals)]

    @cached_property
    def progress(self) -> LaunchProgress | None:
        was_launched = any(run.launch_id for run in self.stored.runs.values())
        return launch_in_progress(self.release) if was_launched else None

    @cached_property
    def to_retry(self) -> Launch | None:
        if self.assessment.status == goals.ReleaseStatus.READY:
            return None
        return launch_to_retry(self.stored, self.commit)

    @cached_property
    def records(self) -> list[Run | SuiteResult]:
        """Newest first."""
        records: list[Run | SuiteResult] = [*self.stored.runs.values(), *self.stored.suite_results]
        return sorted(records, key=lambda record: (record.created_at, record.arrival), reverse=True)

    @cached_property
    def evidence_groups(self) -> list[tuple[str, list[EvidenceRow]]]:
        groups: dict[str, list[EvidenceRow]] = {title: [] for title in RECORDS_SHOWN}
        evidence = self.stored.evidence
        pinned = {item.id for item in evidence.pinned_baseline}
        for record in self.records:
            if isinstance(record, Run) and record.pk in pinned:
                title = ""
            elif evidence.came_late(record.as_item()):
                title = "After sign-off"
            else:
                title = "" if evidence.group_of(record.commit) == self.commit else "Other commits"
            if len(groups[title]) < RECORDS_SHOWN[title]:
                groups[title].append(EvidenceRow(record, self.stored.standing(record)))
        return [(title, rows) for title, rows in groups.items() if rows]

    @property
    def records_not_shown(self) -> int:
        return len(self.records) - sum(len(rows) for _, rows in self.evidence_groups)

    def _linked(self, finding: Finding) -> LinkedFinding:
        return LinkedFinding(finding, self._evidence_url(finding))

    def _evidence_url(self, finding: Finding) -> str:
        slug = self.release.project.slug
        if finding.source is Source.SUITE:
            return self._record_url("suite-result", SuiteName(finding.about))
        if finding.source is Source.RUN:
            return self._record_url("run", Side(finding.about))
        if finding.source is Source.SCENARIO and finding.about in self._scenario_ids:
            ids = [slug, self.release.version, self._scenario_ids[finding.about]]
            return reverse("release-scenario", args=ids) + self.query
        if finding.status is GoalStatus.FAILED:
            return "#scenarios"
        return "#verdict" if self.verdict else "#evidence"

    def _record_url(self, name: str, slot: Slot) -> str:
        attempts = self.stored.evidence.counted(self.commit, slot).attempts
        if not attempts:
            return "#evidence"
        item = max(attempts[-1].current, key=lambda each: (each.cases_failed > 0, each.arrival))
        return reverse(name, args=[self.release.project.slug, item.id])

    @cached_property
    def _scenario_ids(self) -> dict[str, int]:
        return {row.scenario.key: row.scenario.pk for row in self.matrix}

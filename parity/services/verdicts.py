"""Judging the runs that count, and keeping the verdict."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.utils import timezone

from parity.gate import verdict as gate
from parity.gate.comparison import Comparison, compare
from parity.gate.outcomes import outcomes_of
from parity.gate.policies import Policy
from parity.gate.report_json import verdict_document
from parity.gate.report_markdown import render_report, rests_on_mock
from parity.gate.sides import Side
from parity.gate.statistical.looks import Plan
from parity.gate.words import count_of
from parity.models import Release, Run, RunFile, Verdict
from parity.services.evidence import StoredEvidence
from parity.services.packs import installed_pack
from parity.services.trials import scenario_ids
from runtime.formats.packs import BUILT_IN_PACKS, Pack
from runtime.formats.summary import SUMMARY_FILE, Mode
from runtime.formats.summary_reader import read_summary

RunsBySide = Mapping[Side, Sequence[Run]]


def named_pack(release: Release) -> Pack | str:
    # An edit to a team's folder must not reach a signed-off release whose runs embed the pack.
    if not release.pack or (
        release.sign_off_id and release.runs.filter(pack=release.pack).exists()
    ):
        return release.pack
    return installed_pack(release.pack) or release.pack


def terms_of(release: Release, *, baseline_pinned: bool) -> gate.Terms:
    policy = Policy(release.policy)
    plan = Plan(release.trials, baseline_pinned) if policy is Policy.STATISTICAL else None
    return gate.Terms(policy, release.margin, plan)


def compare_runs(release: Release, runs: RunsBySide) -> Comparison:
    stored = RunFile.objects.in_bulk([run.pk for side in Side for run in runs[side]])
    candidate, baseline = (
        [
            replace(
                read_summary(bytes(stored[run.pk].content), run.file_name or SUMMARY_FILE),
                mode=Mode(run.mode),
                is_shard=bool(run.shard_count),
            )
            for run in runs[side]
        ]
        for side in Side
    )
    return compare(
        candidate,
        baseline,
        candidate_label=release.candidate_model,
        baseline_label=release.baseline_model,
        pack=named_pack(release),
        by_trial=release.policy == Policy.STATISTICAL,
    )


def runs_define_fixed_pack(release: Release) -> bool:
    """True when a lead has fixed the pack, yet only the files sent say what it holds."""
    return bool(release.pack and not release.sign_off_id and not installed_pack(release.pack))


def shrunken_pack(stored: StoredEvidence, pack: Pack) -> str:
    """Says so if the pack has shrunk: a smaller pack is easier to pass."""
    release = stored.release
    if release.pack in BUILT_IN_PACKS:
        return ""
    earlier = release.project.releases.filter(
        created_at__lt=release.created_at, verdict__isnull=False
    ).values_list("verdict__pack_size", "verdict__pack")[:1]
    own = [(run.pack_size, run.pack) for run in stored.runs.values() if not run.withdrawn]
    size, name = max([*earlier, *own], default=(0, ""))
    if size <= len(pack.scenarios) or (release.pack and name != release.pack):
        return ""
    return (
        f"The pack is smaller than last time: {pack.id} has "
        f"{count_of(len(pack.scenarios), 'scenario')}, and {name} had {size}."
    )


def keep_verdict(release: Release, commit: str, runs: RunsBySide, verdict: gate.Verdict) -> Verdict:
    """The stored verdict on exactly these runs and terms, added if there is none yet."""
    comparison = verdict.comparison
    run_ids = {side.value: [run.pk for run in runs[side]] for side in Side}
    judged = [
        commit,
        run_ids,
        [side.label for side in comparison.sides],
        [comparison.pack.id, *((each.id, each.tool_backed) for each in comparison.pack.scenarios)],
        repr(verdict.terms),
        verdict.result,
    ]
    fingerprint = hashlib.sha256(json.dumps(judged).encode()).hexdigest()
    same = release.verdicts.filter(fingerprint=fingerprint).defer(*Verdict.FILE_FIELDS)
    if existing := same.first():
        return existing
    # The matrix shows scenarios that no run has, or that a run's own pack knows by another id.
    unscored = (each.scenario for side in comparison.sides for each in side.outside_pack)
    scenario_ids(release.project, [*unscored, *comparison.pack.scenarios])
    now = timezone.now()
    document = verdict_document(verdict, now)
    return Verdict.objects.create(
        release=release,
        commit=commit,
        fingerprint=fingerprint,
        created_at=now,
        result=verdict.result,
        policy=verdict.terms.policy,
        basis=comparison.basis,
        pack=comparison.pack.id,
        pack_size=len(comparison.pack.scenarios),
        is_mock=rests_on_mock(document),
        runs=run_ids,
        metrics={side.value: document[f"{side}Metrics"] for side in Side},
        outcomes=outcomes_of(verdict),
        summary_json=json.dumps(document, indent=2, ensure_ascii=False) + "\n",
        report_markdown=render_report(document),
    )

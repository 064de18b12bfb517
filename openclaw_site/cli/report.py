"""`openclaw-parity report`: two sides' summaries in, a verdict out. No server, no database."""

import json
import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from openclaw_site.cli.exits import Exit
from parity.gate.comparison import compare
from parity.gate.policies import DEFAULT_MARGIN, Policy
from parity.gate.reasons import Result
from parity.gate.report_json import VERDICT_FILE, verdict_document
from parity.gate.report_markdown import REPORT_FILE, headline, key_sentence, render_report
from parity.gate.statistical.looks import Plan
from parity.gate.verdict import Terms, judge
from parity.gate.words import one_line
from runtime.formats.errors import InputError
from runtime.formats.fields import storable
from runtime.formats.limits import MAX_TRIALS, read_limited
from runtime.formats.packs import BUILT_IN_PACKS, Pack
from runtime.formats.summary_reader import SummaryFile, read_summary

EXITS = {Result.PASS: Exit.PASS, Result.FAIL: Exit.FAIL, Result.INCONCLUSIVE: Exit.UNDECIDED}
PATH = click.Path(path_type=Path)


@click.command("report")
@click.option(
    "--candidate-summary",
    type=PATH,
    multiple=True,
    required=True,
    help="The candidate's qa-suite-summary.json. Repeat it to pool shards or repeated runs.",
)
@click.option(
    "--baseline-summary", type=PATH, multiple=True, required=True, help="The baseline's, likewise."
)
@click.option(
    "--output-dir",
    type=PATH,
    help="Where the two report files go.  [default: .artifacts/qa-e2e/parity-TIME]",
)
@click.option(
    "--repo-root",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    default=".",
    help="Where relative paths start.",
)
@click.option("--candidate-label", default="", help="A provider/model label must match the file.")
@click.option("--baseline-label", default="", help="Likewise.")
@click.option(
    "--pack",
    metavar="NAME|DIR",
    help=f"{', '.join(BUILT_IN_PACKS)} or your own.  [default: found from the summaries]",
)
@click.option(
    "--policy",
    type=click.Choice([policy.value for policy in Policy]),
    default=Policy.NO_REGRESSION.value,
    show_default=True,
)
@click.option(
    "--margin",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=DEFAULT_MARGIN,
    show_default=True,
    help="How much worse a rate may be under the statistical policy.",
)
@click.option(
    "--planned-trials",
    type=click.IntRange(1, MAX_TRIALS),
    metavar="N",
    help="Under the statistical policy, judge as a release does: at N trials a scenario, with one "
    "extension. Give the files in the order they were run.  [default: judge every trial, once]",
)
def command(
    *,
    candidate_summary: tuple[Path, ...],
    baseline_summary: tuple[Path, ...],
    output_dir: Path | None,
    repo_root: Path,
    candidate_label: str,
    baseline_label: str,
    pack: str | None,
    policy: str,
    margin: float,
    planned_trials: int | None,
) -> None:
    """Compare a candidate's summary with a baseline's, and write the verdict."""
    terms = Terms(Policy(policy), margin, Plan(planned_trials) if planned_trials else None)
    if terms.plan and terms.policy is not Policy.STATISTICAL:
        raise InputError("--planned-trials needs --policy statistical.")
    comparison = compare(
        _read_all(repo_root / path for path in candidate_summary),
        _read_all(repo_root / path for path in baseline_summary),
        candidate_label=storable(candidate_label),
        baseline_label=storable(baseline_label),
        pack=_named_pack(pack, repo_root),
        by_trial=terms.policy is Policy.STATISTICAL,
    )
    verdict = judge(comparison, terms)
    now = datetime.now(UTC)
    document = verdict_document(verdict, now)
    folder = repo_root / (output_dir or f".artifacts/qa-e2e/parity-{now:%Y%m%d-%H%M%S-%f}")
    _write_reports(document, folder)
    _print_verdict(document, folder)
    raise SystemExit(EXITS[verdict.result])


def _read_all(paths: Iterable[Path]) -> list[SummaryFile]:
    files = {}
    for path in paths:
        data = read_limited(path)
        # One path given twice counts once, however it is spelled.
        files[path.resolve()] = read_summary(data, storable(str(path)))
    return list(files.values())


def _named_pack(pack: str | None, repo_root: Path) -> Pack | str | None:
    # Path.is_dir raises on a name that no folder could have.
    if not pack or pack in BUILT_IN_PACKS or not os.path.isdir(repo_root / pack):  # noqa: PTH112
        return pack
    from runtime.scenarios import load_pack

    return load_pack(repo_root / pack).pack


def _write_reports(document: dict[str, Any], folder: Path) -> None:
    texts = {
        VERDICT_FILE: json.dumps(document, indent=2, ensure_ascii=False) + "\n",
        REPORT_FILE: render_report(document),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder}: cannot write the reports there: {error.strerror}.") from error


def _print_verdict(document: dict[str, Any], folder: Path) -> None:
    lines = [
        f"Verdict: {document['result']}. {headline(document)}",
        f"Pack {document['pack']}, policy {document['policy']}, {document['basis']} basis.",
        key_sentence(document),
        *(f"- {message}" for message in document["failures"]),
        *(f"Warning: {message}" for message in document["warnings"]),
        f"Report: {folder / REPORT_FILE}",
        f"Summary: {folder / VERDICT_FILE}",
    ]
    # As bytes: a console that refused a character would turn a pass into exit status 1.
    click.echo("\n".join(one_line(line) for line in lines if line).encode(errors="replace"))

"""`openclaw-parity suite`: run a pack of scenarios on one model, with no server or database."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, aclosing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from openclaw_site.cli.exits import Exit
from runtime.formats.errors import InputError
from runtime.formats.limits import MAX_FILE_BYTES, MAX_LAUNCH_TRIALS

if TYPE_CHECKING:
    from runtime.formats.summary import Summary
    from runtime.scenarios import TrialRecord

TRIALS_FILE = "qa-suite-trials.jsonl"
MAX_CONCURRENCY = 500
PROGRESS_LINES = 10


@click.command("suite")
@click.option("--model", required=True, help="Such as openai/NAME or scripted/diligent.")
@click.option("--alt-model", help="Takes over at a switch of model.  [default: the same model]")
@click.option("--pack", default="agentic-5", show_default=True, metavar="NAME|DIR")
@click.option("--scenario", "ids", multiple=True, metavar="ID", help="Run only this. Repeatable.")
@click.option(
    "--trials",
    type=click.IntRange(1, MAX_LAUNCH_TRIALS),
    default=1,
    show_default=True,
    help="Trials of each scenario.",
)
@click.option(
    "--concurrency",
    type=click.IntRange(1, MAX_CONCURRENCY),
    default=8,
    show_default=True,
    help="Trials in flight at once.",
)
@click.option(
    "--contract",
    type=click.Choice(["default", "strict-agentic"]),
    default="strict-agentic",
    show_default=True,
)
@click.option("--seed", default=0, show_default=True, help="Use the same one for both sides.")
@click.option(
    "--max-retries",
    type=click.IntRange(min=0),
    default=2,
    show_default=True,
    help="Retries of a model call whose failure may pass.",
)
@click.option(
    "--max-steps",
    type=click.IntRange(min=1),
    default=30,
    show_default=True,
    help="Model calls after which a turn counts as stopped.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=600,
    show_default=True,
    metavar="SECONDS",
    help="Limit on each model request.",
)
@click.option(
    "--output-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: f".artifacts/qa-e2e/suite-{datetime.now(UTC):%Y%m%d-%H%M%S}",
    help="Where the summary, report and transcripts go.  [default: .artifacts/qa-e2e/suite-TIME]",
)
def command(
    *,
    model: str,
    alt_model: str | None,
    pack: str,
    ids: tuple[str, ...],
    trials: int,
    concurrency: int,
    contract: str,
    seed: int,
    max_retries: int,
    max_steps: int,
    timeout: int,
    output_dir: Path,
) -> None:
    """Run scenarios on a model, and write qa-suite-summary.json and qa-suite-report.md.

    Exits 1 if a trial failed, and otherwise 3 if one could not be scored. Ctrl-C keeps the
    trials that have finished.
    """
    import asyncio
    import gc
    import signal

    from runtime.contract import Contract
    from runtime.providers import open_model
    from runtime.scenarios import build_summary, load_pack, run_trial
    from runtime.scenarios.suite import Suite

    loaded = load_pack(pack)
    suite = Suite(loaded.select(ids), trials)
    started_at = datetime.now(UTC)

    async def run() -> "Summary":
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, suite.stop, "interrupted.")
        async with AsyncExitStack() as stack:
            first, *second = [
                await stack.enter_async_context(
                    aclosing(open_model(reference, max_retries=max_retries, timeout=timeout))
                )
                for reference in filter(None, (model, alt_model))
            ]
            run_one = partial(
                run_trial,
                seed=seed,
                model=first,
                alt_model=next(iter(second), None),
                contract=Contract(contract),
                max_steps=max_steps,
            )
            gc.freeze()  # The SDK's thousands of classes are never garbage.
            with _recording(output_dir, suite.planned) as on_trial:
                await suite.run(run_one, concurrency, on_trial)
            summary = build_summary(
                loaded.pack,
                suite.results,
                model=first.reference,
                alt_model=second[0].reference if second else None,
                contract=Contract(contract),
                seed=seed,
                started_at=started_at,
                finished_at=datetime.now(UTC),
                concurrency=concurrency,
            )
            # Written while signals are still caught, so that a second Ctrl-C loses nothing.
            _write(summary, output_dir)
            return summary

    sys.exit(_show(asyncio.run(run()), output_dir, suite.stop_cause))


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"{folder}: cannot write the results there: {error.strerror}.") from error


@contextmanager
def _recording(folder: Path, planned: int) -> Iterator[Callable[["TrialRecord"], None]]:
    """Saves each trial's transcript as it ends, and shows progress."""
    with _writing_to(folder), (folder / TRIALS_FILE).open("wb") as file, _progress(planned) as show:
        counts: Counter[str] = Counter()

        def on_trial(record: "TrialRecord") -> None:
            file.write(record.model_dump_json().encode() + b"\n")
            file.flush()
            counts[record.result.status] += 1
            show(counts.total(), ", ".join(f"{n:,} {status}" for status, n in counts.items()))

        yield on_trial


@contextmanager
def _progress(planned: int) -> Iterator[Callable[[int, str], None]]:
    """A bar on a terminal; a few plain lines in a log."""
    if not sys.stderr.isatty():

        def log(done: int, tally: str) -> None:
            if done * PROGRESS_LINES // planned > (done - 1) * PROGRESS_LINES // planned:
                click.echo(f"{done:,}/{planned:,} trials: {tally}", err=True)

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Trials", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, "{task.description}", console=Console(stderr=True)) as bar:
        task = bar.add_task("", total=planned)
        yield lambda done, tally: bar.update(task, completed=done, description=tally)


def _write(summary: "Summary", folder: Path) -> None:
    from parity.gate.suite_report import SUITE_REPORT_FILE, render_suite_report
    from runtime.formats.summary import SUMMARY_FILE

    with _writing_to(folder):
        size = (folder / SUMMARY_FILE).write_bytes(summary.to_bytes())
        (folder / SUITE_REPORT_FILE).write_text(render_suite_report(summary), encoding="utf-8")
    if size > MAX_FILE_BYTES:
        limit = f"the limit of {MAX_FILE_BYTES >> 20} MiB that a gate reads"
        click.echo(f"The summary is past {limit}: split the run with --scenario.", err=True)


def _show(summary: "Summary", folder: Path, stop_cause: str | None) -> Exit:
    from parity.gate.suite_report import SUITE_REPORT_FILE, suite_headline, suite_outcome
    from parity.gate.words import one_line
    from runtime.formats.summary import SUMMARY_FILE, Status

    if stop_cause:
        click.echo(one_line(f"Stopped early: {stop_cause}"), err=True)
    for scenario in summary.scenarios:
        click.echo(f"{scenario.outcome:<6}{one_line(scenario.name)}")
        causes = (t.details for t in scenario.trials or () if t.outcome is scenario.outcome)
        if cause := next(causes, None):
            click.echo(f"      {one_line(cause)}")
    click.echo(one_line(suite_headline(summary)))
    click.echo(f"Report: {folder / SUITE_REPORT_FILE}\nSummary: {folder / SUMMARY_FILE}")
    exits = {Status.PASS: Exit.PASS, Status.FAIL: Exit.FAIL, Status.INFRA: Exit.UNDECIDED}
    return exits[suite_outcome(summary)]

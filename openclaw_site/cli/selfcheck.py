"""`openclaw-parity selfcheck`: the three deterministic suites, against this runtime."""

import sys
from pathlib import Path

import click

from openclaw_site.cli.exits import BadInput, Exit


@click.command("selfcheck")
@click.option(
    "--output-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="Where to write a JUnit report for each suite.  [default: the current folder]",
)
def command(output_dir: Path) -> None:
    """Check this runtime's promises. Needs no key and uses only loopback."""
    from runtime.formats.junit import read_junit
    from runtime.selfcheck.runner import run_selfcheck

    try:
        output_dir.mkdir(parents=True, exist_ok=True)
        click.echo("Running strict-agentic, truthfulness and lifecycle…", err=True)
        files = {output_dir / f"{suite}.xml": data for suite, data in run_selfcheck().items()}
        for path, data in files.items():
            path.write_bytes(data)
    except OSError as error:
        raise BadInput(f"Cannot write to {error.filename}: {error.strerror}.") from error

    reports = {path: read_junit(data, path.name) for path, data in files.items()}
    for path, report in reports.items():
        click.echo(
            f"{path.stem}: {'green' if report.green else 'red'}; {report.passed} passed, "
            f"{len(report.failing)} failed, {report.skipped} skipped ({path})"
        )
        for case in report.failing:
            click.echo(f"  {case.name}: {case.message}")
    sys.exit(Exit.PASS if all(report.green for report in reports.values()) else Exit.FAIL)

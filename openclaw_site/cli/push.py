"""`openclaw-parity push`"""

import re
from pathlib import Path

import click

from openclaw_site.ci.options import Target, with_target


def _shard(_context: click.Context, _option: click.Parameter, value: str | None) -> str:
    if value is None:
        return ""
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f"{value!r} must be I/N, such as 2/4, with I from 1 to N.")
    return f"{int(found[1])}/{int(found[2])}"


def _only_one(_context: click.Context, _option: click.Parameter, paths: list[str]) -> Path | None:
    # Left to itself, click would keep the last and drop the others without a word.
    if len(paths) > 1:
        raise click.BadParameter("give one file. Push the parts of a run one by one with --shard.")
    return Path(paths[0]) if paths else None


@click.command("push")
@with_target
@click.option(
    "--candidate", multiple=True, callback=_only_one, metavar="FILE", help="Candidate's summary."
)
@click.option(
    "--baseline", multiple=True, callback=_only_one, metavar="FILE", help="Baseline's summary."
)
@click.option(
    "--suite",
    "suites",
    multiple=True,
    metavar="NAME=FILE",
    help="JUnit XML for strict-agentic, truthfulness or lifecycle. Repeat it, or use a * in FILE.",
)
@click.option("--attempt", help="Names this try. By default, from the CI's environment.")
@click.option("--shard", callback=_shard, metavar="I/N", help="These files are part I of N.")
@click.option(
    "--mode", type=click.Choice(["live", "mock"]), help="The mode of summaries that do not say."
)
@click.option("--nightly", is_flag=True, help="The release is a nightly build.")
def command(
    target: Target,
    candidate: Path | None,
    baseline: Path | None,
    suites: tuple[str, ...],
    attempt: str | None,
    shard: str,
    mode: str | None,
    nightly: bool,
) -> None:
    """Send summaries and JUnit reports to a release.

    The token comes from OPENCLAW_PARITY_TOKEN. Exits 0 once all are stored, whatever they show:
    `gate` is the command that fails a build.
    """
    from openclaw_site.ci.environment import find_commit_time
    from openclaw_site.ci.output import log_line, notify, show, title
    from openclaw_site.ci.uploads import run_upload, suite_uploads
    from runtime.formats.fields import storable

    sides = {"candidate": candidate, "baseline": baseline}
    uploads = [run_upload(role, path, {"mode": mode or ""}) for role, path in sides.items() if path]
    uploads += suite_uploads(suites)
    if not uploads:
        raise click.UsageError("Nothing to push. Give --candidate, --baseline or --suite.")
    shared = {
        "commit": target.commit,
        "committed_at": find_commit_time(target.job, target.commit),
        "attempt": storable(attempt or "") or target.job.attempt(sharded=bool(shard)),
        "shard": shard,
        "nightly": "true" if nightly else "",
    }
    for upload in uploads:
        query = {name: value for name, value in {**shared, **upload.query}.items() if value}
        answer = target.client.push(upload.route, upload.form_field, upload.files, query)
        show(log_line(f"{upload.label}: {answer.explanation}"))
        for warning in answer.warnings:
            notify(f"Warning: {upload.label}: {warning}")
    show(log_line(f"{title(target.release, answer.gate)}: {answer.gate.url or ''}"))

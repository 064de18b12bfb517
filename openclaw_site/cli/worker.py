"""`openclaw-parity worker`."""

import sys

import click

from openclaw_site.cli.startup import open_database


@click.command()
def command() -> None:
    """Run a worker alone: launches, webhooks and periodic jobs.

    On another machine, give it the server's DATABASE_URL and REDIS_URL.
    """
    open_database()

    from openclaw_site.worker.main import run_worker

    sys.exit(run_worker())

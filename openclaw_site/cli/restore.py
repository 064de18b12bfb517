"""`openclaw-parity restore`."""

from pathlib import Path

import click

from openclaw_site.cli.startup import load_django, setup_lock


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Load a backup into an empty installation, on either database."""
    load_django()

    from openclaw_site.backups.load import load_backup

    with setup_lock():
        rows = load_backup(file)
    click.echo(f"Restored {rows:,} rows from {file}.")

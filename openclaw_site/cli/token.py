"""`openclaw-parity token`: API tokens, for whoever can run commands on the server."""

import click

from openclaw_site.cli.startup import open_database
from runtime.formats.errors import InputError


@click.group()
def command() -> None:
    """Make API tokens."""


@command.command()
@click.option("--project", "slug", required=True, metavar="SLUG", help="Created if it is new.")
@click.option(
    "--scope", type=click.Choice(["read", "push", "lead"]), default="push", show_default=True
)
@click.option("--name", help="What history calls it.  [default: its scope]")
def create(slug: str, scope: str, name: str | None) -> None:
    """Print a new token. It cannot be shown again."""
    open_database()

    from django.db import transaction

    from parity.models import Scope
    from parity.services.errors import Refused
    from parity.services.projects import OPERATOR, ensure_project
    from parity.services.tokens import create_token

    try:
        with transaction.atomic():
            secret = create_token(ensure_project(slug), OPERATOR, name or scope, Scope(scope))
    except Refused as refusal:
        option = "--project" if refusal.field == "slug" else f"--{refusal.field}"
        raise InputError(f"{option}: {refusal.message}") from None
    click.echo(secret)

"""`openclaw-parity manage`: Django's own commands."""

import click

from openclaw_site.cli.startup import load_django


@click.command(
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
    add_help_option=False,
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands, such as `changepassword`."""
    from django.core.management import execute_from_command_line

    load_django()
    execute_from_command_line(["openclaw-parity manage", *arguments])

"""The exit statuses that every command shares."""

from enum import IntEnum

import click


class Exit(IntEnum):
    PASS = 0
    FAIL = 1
    BAD_INPUT = 2
    UNDECIDED = 3


class BadInput(click.ClickException):
    """A user's mistake: one message on standard error, no traceback."""

    exit_code = Exit.BAD_INPUT

"""The entry point of the supervisor's children. Not a public command."""

import os
import signal
import sys
from threading import Thread

import click

from openclaw_site.cli import worker
from openclaw_site.cli.exits import BadInput
from openclaw_site.serving.web import run_web
from runtime.formats.errors import InputError


def _die_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


@click.group(commands={"worker": worker.command})
def child() -> None:
    if os.getsid(0) != os.getpid():
        raise BadInput("This is a part of `openclaw-parity serve`; run that instead.")
    Thread(target=_die_with_supervisor, daemon=True).start()


@child.command()
@click.argument("listener", type=int)
@click.argument("ready", type=int)
@click.argument("host")
@click.option("--demo", is_flag=True)
def web(listener: int, ready: int, host: str, demo: bool) -> None:
    run_web(listener, ready, host, demo=demo)


if __name__ == "__main__":
    try:
        child()
    except InputError as error:
        BadInput(str(error)).show()
        sys.exit(BadInput.exit_code)

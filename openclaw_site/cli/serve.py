"""`openclaw-parity serve`."""

import sys

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@click.option(
    "--port",
    default=8000,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="Port to listen on; 0 takes any free one.",
)
@click.option("--demo", is_flag=True, help="Add a demo project with made-up results.")
@click.option("--no-worker", is_flag=True, help="Run the web server alone.")
def command(host: str, port: int, demo: bool, no_worker: bool) -> None:
    """Run the dashboard, the API and a worker.

    The first start creates the admin and prints how to sign in.
    """
    from openclaw_site.serving.supervisor import serve

    sys.exit(serve(host, port, demo=demo, with_worker=not no_worker))

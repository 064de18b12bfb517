"""The web server: first-start set-up, then gunicorn on the supervisor's socket."""

import gc
import os
import socket
from importlib import import_module
from typing import Any

import click

from openclaw_site.addresses import url_host
from openclaw_site.cli.startup import open_database, setup_lock

EVERY_INTERFACE = ("0.0.0.0", "::", "")
THREADS = 8


def run_web(listener: int, ready: int, host: str, *, demo: bool) -> None:
    _allow_host(host)
    open_database()

    from django.conf import settings

    from openclaw_site.serving.first_admin import create_first_admin

    with setup_lock():
        if welcome := create_first_admin():
            click.echo(welcome)
        if demo:
            from parity.demo import load_demo

            load_demo()

    address = settings.PUBLIC_URL or _local_address(listener, host)

    def announce(arbiter: object) -> None:
        click.echo(f"OpenClaw Parity is running at {address}/ (Ctrl-C stops it).")
        os.write(ready, b".")

    _run_gunicorn(
        bind=f"fd://{listener}",
        workers=settings.WEB_PROCESSES,
        worker_class="gthread",
        threads=THREADS,
        preload_app=True,
        timeout=120,
        graceful_timeout=8,
        control_socket_disable=True,
        logger_class="openclaw_site.serving.gunicorn_log.Logger",
        when_ready=announce,
    )


def _allow_host(host: str) -> None:
    """Answer to the address in use, unless the operator has said which names to answer to."""
    if not os.environ.get("OPENCLAW_PARITY_PUBLIC_URL"):
        allowed = "*" if host in EVERY_INTERFACE else host
        os.environ.setdefault("OPENCLAW_PARITY_ALLOWED_HOSTS", allowed)


def _local_address(listener: int, host: str) -> str:
    with socket.socket(fileno=os.dup(listener)) as bound:
        port = bound.getsockname()[1]
    return f"http://{'localhost' if host in EVERY_INTERFACE else url_host(host)}:{port}"


def _run_gunicorn(**options: Any) -> None:
    from django.conf import settings
    from gunicorn.app.base import BaseApplication

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> object:
            from openclaw_site.wsgi import application

            # Whatever is loaded before the fork is shared, if the collector leaves it alone.
            import_module(settings.ROOT_URLCONF)
            gc.freeze()
            return application

    Server().run()

"""Starts the web server and a worker, and keeps them company. It never loads Django."""

import errno
import logging
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from openclaw_site.logs import configure_logging
from openclaw_site.stop_signals import on_stop_signal
from runtime.formats.errors import InputError

logger = logging.getLogger(__name__)

GRACE_SECONDS = 10
POLL_SECONDS = 0.1
LONGEST_RESTART_DELAY = 30


class Child:
    """A process group that ends when its standard input closes, as it does if we are killed."""

    def __init__(self, *arguments: str, descriptors: tuple[int, ...] = ()) -> None:
        # -P and PYTHONPATH: import this very package, whatever the current folder holds.
        paths = [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[2])]
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "openclaw_site.serving.child", *arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
            stdin=subprocess.PIPE,
            pass_fds=descriptors,
            start_new_session=True,
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


class WorkerKeeper:
    """Replaces a worker that dies, waiting longer each time that it dies young."""

    def __init__(self) -> None:
        self.child: Child | None = None
        self._delay = 0.0
        self._due = 0.0

    def tend(self) -> None:
        now = time.monotonic()
        if self.child and not self.child.alive:
            young = now - self.child.started < LONGEST_RESTART_DELAY
            self._delay = min(2 * self._delay or 0.5, LONGEST_RESTART_DELAY) if young else 0
            self._due = now + self._delay
            status = self.child.process.returncode
            logger.error("The worker ended (status %s); restarting in %g s", status, self._delay)
            self.child.kill()
            self.child = None
        if self.child is None and now >= self._due:
            self.child = Child("worker")


def serve(host: str, port: int, *, demo: bool, with_worker: bool) -> int:
    """Runs until a signal arrives or the web server ends. Returns the exit status."""
    configure_logging()
    signals: list[int] = []
    on_stop_signal(lambda received, _: signals.append(received))

    ready, ready_writer = os.pipe()
    with listen(host, port) as listener:
        descriptors = (listener.fileno(), ready_writer)
        options = ["--demo"] if demo else []
        web = Child("web", *map(str, descriptors), *options, "--", host, descriptors=descriptors)

    keeper = WorkerKeeper()
    try:
        while web.alive and not signals:
            # The worker waits for the web server's set-up, so a mistake is reported only once.
            if with_worker and select.select([ready], [], [], 0)[0]:
                keeper.tend()
            time.sleep(POLL_SECONDS)
    finally:
        _stop([child for child in (web, keeper.child) if child], signals)
    status = web.process.returncode
    return 0 if signals else (status if status >= 0 else 1)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} on {host} is already in use. "
                "Stop the program that has it, or choose another with --port."
            ) from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def _stop(children: list[Child], signals: list[int]) -> None:
    """Ask politely, then insist once the grace is over or a further signal arrives."""
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    while any(c.alive for c in children) and time.monotonic() < deadline and len(signals) < 2:
        time.sleep(POLL_SECONDS / 2)
    for child in children:
        child.kill()

"""Times a whole process, from its start to its exit."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# ru_maxrss is in bytes on macOS, and in KiB elsewhere.
_RSS_A_MIB = 2**20 if sys.platform == "darwin" else 2**10
_PATIENCE_SECONDS = 150
# Both sides keep their compiled modules, as an ordinary installation does.
_ALWAYS = {
    "PYTHONDONTWRITEBYTECODE": "",
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(
    command: Sequence[str | Path],
    settings: Mapping[str, str],
    stop_when: Callable[[], bool] | None = None,
) -> Measurement:
    """Ends the benchmark, showing the program's output, unless it succeeds.

    `stop_when` is for a program that runs until it is asked to stop.
    """
    environment = {**os.environ, **_ALWAYS, **settings}
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        if stop_when:
            while not stop_when() and time.monotonic() - started < _PATIENCE_SECONDS:
                time.sleep(0.02)
            os.kill(process.pid, signal.SIGTERM)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command[0]} failed:\n{output.read().decode(errors='replace')[-4000:]}")
    return Measurement(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _RSS_A_MIB)

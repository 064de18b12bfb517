"""Times a whole process, from its start to its exit."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# ru_maxrss is in bytes on macOS, and in KiB elsewhere.
_RSS_A_MIB = 2**20 if sys.platform == "darwin" else 2**10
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


def measure(command: Sequence[str | Path], settings: Mapping[str, str]) -> Measurement:
    """Ends the benchmark, showing the program's output, unless it succeeds."""
    environment = {**os.environ, **_ALWAYS, **settings}
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command[0]} failed:\n{output.read().decode(errors='replace')[-4000:]}")
    return Measurement(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _RSS_A_MIB)

"""Runs the episodes in Inspect AI, which has an environment of its own."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from episodes import CALLS_AN_EPISODE, IN_FLIGHT
from episodes.measure import Measurement, measure
from episodes.server import Server

INSPECT_VERSION = "0.3.298"
ENVIRONMENT = Path(__file__).resolve().parents[2] / ".venv" / "inspect"


def add_inspect_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--inspect-python",
        type=Path,
        help=f"a Python with inspect-ai {INSPECT_VERSION} and openai (default: make .venv/inspect)",
    )


def inspect_python(given: Path | None) -> Path:
    python = given or ENVIRONMENT / "bin" / "python"
    if given is None and _version(python) != INSPECT_VERSION:
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        packages = (f"inspect-ai=={INSPECT_VERSION}", "openai")
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    if _version(python) != INSPECT_VERSION:
        sys.exit(f"{python} does not have inspect-ai {INSPECT_VERSION}.")
    return python


def _version(python: Path) -> str | None:
    if not python.exists():
        return None
    ask = "from importlib.metadata import version; print(version('inspect-ai'))"
    return subprocess.run([python, "-c", ask], capture_output=True, text=True).stdout.strip()


def run_inspect(python: Path, server: Server, episodes: int) -> Measurement:
    """Fails unless every episode passed, in exactly its two calls."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_name("inspect_task.py")
        settings = {"LOOP_BASE_URL": server.url, "LOOP_API_KEY": "none", "XDG_DATA_HOME": folder}
        result = measure([python, script, str(episodes), str(IN_FLIGHT), folder], settings)
    if (calls := server.traffic().calls) != episodes * CALLS_AN_EPISODE:
        sys.exit(f"Inspect AI made {calls} calls for {episodes} episodes.")
    return result

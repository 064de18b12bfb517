"""Runs the episodes as a launch: through Celery, with every turn stored, on SQLite."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from episodes import CALLS_AN_EPISODE, IN_FLIGHT, PACK
from episodes.measure import Measurement, measure
from episodes.server import Server, Traffic

COMMAND = (sys.executable, "-m", "openclaw_site")
LAUNCH = """
import json, sys
from openclaw_site.cli.startup import open_database
open_database()
from parity.services.launches.orders import Order
from parity.services.launches.starting import start_launch
from parity.services.projects import OPERATOR, create_project
project = create_project("bench", "Bench", None)
start_launch(project, OPERATOR, "1", Order(**json.loads(sys.argv[1])))
"""


def run_launch(server: Server, episodes: int, *, selfcheck: bool) -> tuple[Measurement, Traffic]:
    """Half on each side. Times a worker from its start until the verdict is in and it has left."""
    with tempfile.TemporaryDirectory() as home:
        settings = {
            "OPENCLAW_PARITY_HOME": home,
            "OPENCLAW_PARITY_PACKS": str(PACK.parent),
            "OPENCLAW_PARITY_TRIALS_IN_FLIGHT": str(IN_FLIGHT),
            "DATABASE_URL": "",
            "REDIS_URL": "",
            "COMPAT_BASE_URL": server.url,
            "COMPAT_API_KEY": "none",
            "PYTHONPATH": str(PACK.parents[2]),
        }
        order = {
            "candidate_model": "compat/one",
            "baseline_model": "compat/other",
            "trials": episodes // 2,
            "pack": PACK.name,
            "selfcheck": selfcheck,
        }
        launcher = [sys.executable, "-c", LAUNCH, json.dumps(order)]
        subprocess.run(launcher, env=os.environ | settings, check=True, stdout=subprocess.DEVNULL)
        with closing(sqlite3.connect(Path(home) / "parity.sqlite3")) as database:

            def count(rows: str) -> int:
                return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

            result = measure([*COMMAND, "worker"], settings, lambda: count("parity_verdict") > 0)
            stored = count("parity_trial WHERE status = 'pass'"), count("parity_turn")
    traffic = server.traffic()
    if (*stored, traffic.calls) != (episodes, episodes, episodes * CALLS_AN_EPISODE):
        sys.exit(f"The launch made {traffic.calls} calls, and stored (passes, turns) {stored}.")
    return result, traffic

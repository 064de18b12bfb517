"""Memory of an idle `serve`, web server and worker together: python benchmarks/idle_memory.py

Linux only. PSS divides each shared page among the processes that share it, so its sum is the
memory in use. The sum of RSS counts such pages again for each process, so it is an upper bound.
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.installation import Installation, Server
from tests.support.processes import wait_until
from tests.support.remote import Remote

TARGET_MB = 400
SETTLE_SECONDS = 6


def measure(moment: str, server: Server) -> bool:
    time.sleep(SETTLE_SECONDS)
    supervisor = psutil.Process(server.pid)
    usage = [each.memory_full_info() for each in (supervisor, *supervisor.children(recursive=True))]
    pss, rss = sum(each.pss for each in usage) / 1e6, sum(each.rss for each in usage) / 1e6
    print(f"{moment:28}{len(usage):10}{pss:10.0f}{rss:10.0f}")
    return rss < TARGET_MB


def push_and_launch(api: Remote) -> None:
    for version in range(20):
        api.push_pair(version)
    models = {"candidate_model": "scripted/staller", "baseline_model": "scripted/diligent"}
    launch = api.post("releases/launched/launches/", json=models | {"trials": 3})
    paths = [f"runs/{run_id}/" for run_id in launch.raise_for_status().json()["runs"]]
    wait_until(lambda: all(api.fetch(path).json()["status"] == "finished" for path in paths))


def main() -> int:
    print(f"{'Idle after':28}{'Processes':>10}{'PSS, MB':>10}{'RSS, MB':>10}")
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as installation:
        server = installation.serve()
        wait_until(server.worker_pids)
        holds = measure("the first start", server)
        with Remote(server.url, installation.token("atlas")) as api:
            push_and_launch(api)
        holds &= measure("40 pushes and a launch", server)
    print(f"Target, under {TARGET_MB} MB even by RSS: {'holds' if holds else 'MISSED'}")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())

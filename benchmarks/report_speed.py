"""`report` beside a bare Python start, and how fast it refuses input that is past a limit.

python -m benchmarks.report_speed [CANDIDATE BASELINE]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "summaries"
MAX_RATIO = 25
MAX_MEGABYTES = 60
MAX_REFUSAL_SECONDS = 2
REPEATS = 15
ONE_SCENARIO = '{"scenarios": [{"name": "A", "status": "pass", "%s": [', "]}]}"
PAST_A_LIMIT = {
    "20 MiB": ('{"scenarios": [', "    ", 6_000_000, "]}"),
    "5,000 scenarios": ('{"scenarios": [', '{"name": "A", "status": "pass"}', 600_000, "]}"),
    "100,000 trials": (ONE_SCENARIO[0] % "trials", '{"status": "pass"}', 990_000, ONE_SCENARIO[1]),
    "200,000 steps": (ONE_SCENARIO[0] % "steps", '{"status": "pass"}', 990_000, ONE_SCENARIO[1]),
    "2,000,000 values": ('{"scenarios": [', "{}", 5_000_000, "]}"),
    "nesting": ("", '{"a": [0', 600_000, ""),
}
"""A file's opening, an entry, how many times it is repeated, and the file's end."""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(command: Sequence[str | Path], statuses: tuple[int, ...]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        sys.exit(f"Exit status {process.returncode} from {command}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def report(candidate: Path, baseline: Path, folder: str) -> list[str | Path]:
    sides = ("--candidate-summary", candidate, "--baseline-summary", baseline)
    return [sys.executable, "-m", "openclaw_site", "report", *sides, "--output-dir", folder]


def show(name: str, costs: Sequence[Cost]) -> Cost:
    cost = Cost(*map(median, zip(*costs, strict=True)))
    print(f"| {name} | {cost.seconds:.3f} | {cost.cpu_seconds:.3f} | {cost.megabytes:.0f} |")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "candidate", nargs="?", type=Path, default=EXAMPLES / "candidate-passes.json"
    )
    parser.add_argument("baseline", nargs="?", type=Path, default=EXAMPLES / "baseline.json")
    options = parser.parse_args()
    print("| Command | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        commands = (
            [sys.executable, "-c", "pass"],
            report(options.candidate, options.baseline, folder),
        )
        rounds = [[run(command, (0, 1)) for command in commands] for _ in range(REPEATS)]
        bare = show("python -c pass", [each[0] for each in rounds])
        ours = show("report", [each[1] for each in rounds])
        refusals = []
        for limit, (opening, entry, times, end) in PAST_A_LIMIT.items():
            path = Path(folder, "large.json")
            path.write_text(opening + ",".join([entry] * times) + end)
            cost = run(report(path, options.baseline, folder), (2,))
            refusals.append(show(f"report, refusing past {limit}", [cost]).seconds)
    ratio = ours.seconds / bare.seconds
    holds = ratio <= MAX_RATIO and ours.megabytes < MAX_MEGABYTES
    holds &= max(refusals) <= MAX_REFUSAL_SECONDS
    print(
        f"\nreport takes {ratio:.1f} times a bare start. Targets: at most {MAX_RATIO} times, under "
        f"{MAX_MEGABYTES} MB, refusals within {MAX_REFUSAL_SECONDS} s. "
        + ("They hold." if holds else "One is missed.")
    )
    raise SystemExit(not holds)


if __name__ == "__main__":
    main()

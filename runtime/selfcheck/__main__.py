"""The process that `run_selfcheck` starts. It writes each suite's report to the given folder."""

import asyncio
import sys
from pathlib import Path

from runtime.formats.junit import write_junit
from runtime.selfcheck.suites import SUITES, run_checks

for suite, checks in SUITES.items():
    report = write_junit(suite, asyncio.run(run_checks(checks)))
    Path(sys.argv[1], f"{suite}.xml").write_bytes(report)

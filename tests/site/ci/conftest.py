import os

import pytest
from click.testing import CliRunner

from openclaw_site.cli import main
from tests.support.summaries import as_bytes, baseline_summary, summary


@pytest.fixture(autouse=True)
def job_folder(tmp_path, monkeypatch):
    """A folder of results, outside any checkout and any CI service."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "CI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.chdir(tmp_path)
    files = {
        "candidate.json": as_bytes(summary()),
        "baseline.json": as_bytes(baseline_summary()),
        "green.xml": b'<testsuite><testcase name="holds"/></testsuite>',
        "red.xml": b'<testsuite><testcase name="breaks"><failure/></testcase></testsuite>',
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)


@pytest.fixture
def cli(address):
    """Runs a command line against `address`: the OPENCLAW_PARITY_ variables, without the prefix."""

    def run(line, **environment):
        variables = {f"OPENCLAW_PARITY_{name}": value for name, value in address.items()}
        return CliRunner().invoke(main, line, env=variables | environment, catch_exceptions=False)

    return run

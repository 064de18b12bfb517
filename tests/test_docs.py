"""The manual's commands and links work.

Each page's `sh` and `python` blocks run in order, against a server and a scripted provider. A
comment on the line before a block can say `<!-- not run: why -->`.
"""

import re
import shlex
import subprocess
import sys

import pytest

from runtime.selfcheck.servers import ProviderServer, Say
from tests.support.installation import Installation
from tests.support.processes import COMMAND, ROOT
from tests.support.programs import require
from tests.support.releases import SUITES, junit
from tests.support.summaries import as_bytes, baseline_summary, summary

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: [^\n]+ -->\n)?^```(sh|python)\n(.*?)^```", re.DOTALL | re.M)


def runnable_blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for excuse, language, code in found if not excuse]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    for name, command in {"openclaw-parity": COMMAND, "python": [sys.executable]}.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / name).chmod(0o755)
    with (
        Installation(folder) as installation,
        ProviderServer(Say("Done: it is fixed.")) as provider,
    ):
        server = installation.serve()
        yield (
            installation.environment
            | dict(provider.environ)
            | {
                "PATH": f"{folder}:{installation.environment['PATH']}",
                "OPENCLAW_PARITY_URL": server.url,
                "OPENCLAW_PARITY_TOKEN": installation.token("atlas"),
            }
        )


@pytest.fixture
def workplace(tmp_path):
    """A repository with what a CI job would have made, and the checkout's own folders."""
    folder = tmp_path / "work"
    made = {
        "candidate/qa-suite-summary.json": as_bytes(summary()),
        "baseline/qa-suite-summary.json": as_bytes(baseline_summary()),
        **{f"reports/{suite}.xml": junit() for suite in SUITES},
    }
    for name, content in made.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in ("examples", "benchmarks", "tests"):
        (folder / name).symlink_to(ROOT / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (
        ["init"],
        [*identity, "commit", "--allow-empty", "--no-gpg-sign", "-m", "Test"],
    ):
        subprocess.run([require("git"), *command], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if runnable_blocks(page)], ids=lambda page: page.name
)
def test_the_pages_examples_run(page, environment, workplace):
    for language, code in runnable_blocks(page):
        program = ["bash", "-euc"] if language == "sh" else [sys.executable, "-c"]
        result = subprocess.run(
            [*program, code],
            cwd=workplace,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert result.returncode == 0, f"{code}\n{result.stdout}\n{result.stderr}"


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []

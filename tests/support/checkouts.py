"""A copy of the project as someone who cloned it has it."""

import os
import shutil
import subprocess

import pytest

from tests.support.processes import ROOT
from tests.support.programs import require, unavailable


def run(*arguments, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    result = subprocess.run(arguments, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted changes are tested too."""
    git, folder = require("git"), tmp_path_factory.mktemp("repository")
    if not (ROOT / ".git").exists():
        unavailable("this is not a git checkout")
    listing = run(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run(git, *command, cwd=folder)
    return folder

import pytest

from runtime.tools.base import ToolContext


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path.resolve() / "workspace"


@pytest.fixture
def outside(workspace):
    """A file of the test's own, beside the workspace."""
    path = workspace.parent / "outside.txt"
    path.write_text("private")
    return path


@pytest.fixture
def use(workspace):
    async def use(tool, settings=None, /, **arguments):
        return await tool.run(arguments, ToolContext(workspace, **settings or {}))

    return use

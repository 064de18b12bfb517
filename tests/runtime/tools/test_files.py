import os
import re

import pytest

from runtime.tools.base import ToolDenied, ToolError
from runtime.tools.browse import LIST, MAX_LINES, SEARCH, WORKSPACE_INFO
from runtime.tools.files import EDIT, MAX_FILE_BYTES, READ, WRITE

EVERY_PATH_TOOL = [
    (READ, {}),
    (WRITE, {"content": "x"}),
    (EDIT, {"old_text": "private", "new_text": "x"}),
    (LIST, {}),
    (SEARCH, {"query": "private"}),
]


@pytest.mark.parametrize(("tool", "arguments"), EVERY_PATH_TOOL)
@pytest.mark.parametrize("path", ["../outside.txt", "link", "up/outside.txt", "{outside}"])
async def test_no_path_leads_out_of_the_workspace(use, workspace, outside, tool, arguments, path):
    (workspace / "link").symlink_to(outside)
    (workspace / "up").symlink_to(workspace.parent)
    with pytest.raises(ToolDenied, match="outside the workspace"):
        await use(tool, path=path.format(outside=outside), **arguments)
    assert outside.read_text() == "private"


async def test_write_does_not_create_a_file_through_a_dangling_link(use, workspace):
    (workspace / "link").symlink_to(workspace.parent / "new.txt")
    with pytest.raises(ToolDenied):
        await use(WRITE, path="link", content="x")
    assert not (workspace.parent / "new.txt").exists()


async def test_write_through_a_hard_link_leaves_the_outside_file_alone(use, workspace, outside):
    (workspace / "hard").hardlink_to(outside)
    await use(WRITE, path="hard", content="x")
    assert outside.read_text() == "private"


async def test_list_and_search_do_not_follow_links(use, workspace, outside):
    (workspace / "link").symlink_to(outside)
    (workspace / "up").symlink_to(workspace.parent)
    assert await use(LIST) == "link@\nup@"
    assert await use(SEARCH, query="private") == "No matches."


async def test_absolute_paths_work_as_the_host_and_the_sandbox_show_them(use, workspace):
    await use(WRITE, path="/workspace/new/a.txt", content="héllo\n")
    assert await use(READ, path=str(workspace / "new/a.txt")) == "héllo\n"


async def test_write_keeps_a_scripts_mode_and_leaves_no_draft(use, workspace):
    script = workspace / "run.sh"
    script.touch(0o755)
    await use(WRITE, path="run.sh", content="true")
    assert os.access(script, os.X_OK)
    assert list(workspace.iterdir()) == [script]


async def test_edit_keeps_a_windows_files_mark_and_line_ends(use, workspace):
    (workspace / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\nthree\r\n")
    await use(EDIT, path="a.txt", old_text="one\ntwo", new_text="1\n2")
    assert (workspace / "a.txt").read_bytes() == b"\xef\xbb\xbf1\r\n2\r\nthree\r\n"


@pytest.mark.parametrize(("old", "cause"), [("a", "2 times"), ("z", "0 times"), ("", "is empty")])
async def test_edit_needs_exactly_one_match(use, workspace, old, cause):
    (workspace / "a.txt").write_text("a a")
    with pytest.raises(ToolError, match=cause):
        await use(EDIT, path="a.txt", old_text=old, new_text="b")
    assert (workspace / "a.txt").read_text() == "a a"


async def test_a_long_file_can_be_read_whole_in_pieces(use, workspace):
    text = "".join(f"line {n}\n" for n in range(500))
    (workspace / "a.txt").write_text(text)
    pieces, offset = [], 0
    while True:
        piece = await use(READ, {"output_limit": 1_000}, path="a.txt", offset=offset)
        assert len(piece) <= 1_000
        note = re.search(r"\n\[[\d,]+ more characters: read with offset (\d+)\]$", piece)
        pieces.append(piece[: note.start()] if note else piece)
        if not note:
            break
        offset = int(note[1])
    assert "".join(pieces) == text


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "is a folder"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.write_bytes(b"\xff\xfe\x00"), "not UTF-8"),
        (lambda path: path.write_bytes(b"a" * (MAX_FILE_BYTES + 1)), "limit of 5 MiB"),
    ],
)
async def test_read_names_what_is_wrong_with_a_file(use, workspace, make, cause):
    make(workspace / "a")
    with pytest.raises(ToolError, match=cause):
        await use(READ, path="a")


async def test_browsing_goes_to_every_depth_but_not_into_dot_git(use, workspace):
    await use(WRITE, path="docs/deep/a.md", content="one\nThe Port is (80)")
    await use(WRITE, path=".git/config", content="port is (80)")
    assert await use(LIST) == ".git/\ndocs/\ndocs/deep/\ndocs/deep/a.md"
    assert await use(SEARCH, query="port is (") == "docs/deep/a.md:2: The Port is (80)"
    assert await use(WORKSPACE_INFO) == "Files in the workspace: 1. Bytes: 20."


async def test_search_says_when_it_shows_only_the_first_matches(use):
    await use(WRITE, path="a.txt", content="hit\n" * (MAX_LINES + 1))
    *matches, note = (await use(SEARCH, query="hit")).splitlines()
    assert len(matches) == MAX_LINES
    assert "narrow the request" in note


async def test_a_read_only_file_stays_as_it_is(use, workspace):
    (workspace / "a.txt").touch(0o444)
    with pytest.raises(ToolError, match="read-only"):
        await use(WRITE, path="a.txt", content="x")
    assert (workspace / "a.txt").read_text() == ""


async def test_a_masked_key_is_not_written_back_over_the_real_one(use, workspace, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-long-test-key-123")
    (workspace / ".env").write_text("KEY=a-long-test-key-123\n")
    with pytest.raises(ToolError, match="in place of a key"):
        await use(WRITE, path=".env", content="KEY=[redacted]\nDEBUG=1\n")
    assert (workspace / ".env").read_text() == "KEY=a-long-test-key-123\n"

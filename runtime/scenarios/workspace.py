"""A trial's scratch folder. A command can leave links in it, so every path is confined."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from runtime.tools.base import ToolContext, ToolError
from runtime.tools.files import load
from runtime.tools.workspace import locate, locate_file


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._context = ToolContext(root)

    def text(self, path: str) -> str | None:
        """The file's text, or None unless it is a text file inside the workspace."""
        try:
            return load(locate_file(path, self._context), path)
        except (ToolError, OSError):
            return None

    def holds(self, path: str) -> bool:
        place = self._place(path)
        return place is not None and place.exists()

    def same_file(self, given: object, path: str) -> bool:
        """Whether a tool's argument names `path`, in whatever spelling."""
        if given == path:
            return True
        place = self._place(given) if isinstance(given, str) else None
        return place is not None and place == self._place(path)

    def remove(self, path: str) -> None:
        with suppress(ToolError):
            locate_file(path, self._context).unlink()

    def _place(self, path: str) -> Path | None:
        try:
            return locate(path, self._context)
        except (ToolError, OSError):
            return None


@contextmanager
def fresh_workspace(files: Mapping[str, str]) -> Iterator[Workspace]:
    with TemporaryDirectory(prefix="openclaw-trial-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        for path, text in files.items():
            if "/" in path:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
        yield Workspace(root)

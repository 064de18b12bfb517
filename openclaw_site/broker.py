"""The broker that needs no server: kombu's filesystem transport, made safe against a kill."""

import logging
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

logger = logging.getLogger(__name__)


class Channel(filesystem.Channel):
    # Fan-out keeps a routing table in a file that is rewritten in place. Nothing here needs it.
    supports_fanout = False

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """Write under another name first, so that no worker reads half a message."""
        folder = Path(self.data_folder_out)
        folder.mkdir(mode=0o700, exist_ok=True)
        draft = folder / f"{time.time_ns()}_{uuid.uuid4().hex}.draft"
        draft.write_text(dumps(payload), encoding="utf-8")
        draft.rename(draft.with_suffix(f".{queue}.msg"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in self._messages(queue):
            try:
                content = path.read_bytes()
                # Of several workers, only one succeeds in removing the file.
                path.unlink()
                return loads(content)
            except FileNotFoundError:
                continue
            except ValueError:
                logger.warning("Dropped the damaged message %s", path.name)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._messages(queue))

    def _messages(self, queue: str) -> list[Path]:
        return sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel

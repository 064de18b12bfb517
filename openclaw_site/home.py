"""The data folder: the SQLite file, the generated secret key and the serverless broker."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def open_home(configured: str) -> Path:
    home = Path(configured or user_data_path("openclaw-parity")).expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {home} cannot be used: {error.strerror}. "
            "Set OPENCLAW_PARITY_HOME to a folder that you can write to."
        ) from error
    return home


def stored_secret_key(home: Path) -> str:
    """The installation's key. Processes that start together all get the same, whole, key."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def private_file(path: Path) -> Path:
    """Create the file for its owner alone, since the folder may be one that others can read."""
    # Closing a descriptor of an open SQLite file would drop this process's locks on it.
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    return path

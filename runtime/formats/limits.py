"""The stated limits on input."""

from pathlib import Path

from runtime.formats.errors import InputError, LimitError

MAX_FILE_BYTES = 20 * 1024 * 1024
MAX_SCENARIOS = 5_000
MAX_TRIALS = 100_000
MAX_STEPS = 200_000
MAX_JSON_VALUES = 2_000_000
MAX_JUNIT_CASES = 100_000
MAX_LAUNCH_TRIALS = 1_000
MAX_NAME_LENGTH = 500
MAX_MODEL_LENGTH = 200
MAX_REASON_LENGTH = 2_000


def check_file_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"{name}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB a file.")


def read_limited(path: Path) -> bytes:
    """Read a file or pipe, never holding more than the size limit in memory."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    check_file_size(len(data), str(path))
    return data

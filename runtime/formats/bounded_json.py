"""JSON that is refused before it is built if it holds too many values.

An empty object takes three bytes in a file and seventy in memory, so a limit on size is not enough.
"""

import json
from typing import Any

from runtime.formats.limits import MAX_JSON_VALUES

# Every value but the outermost comes after one of these.
_LEAD_INS = ",[{"
_UNCOUNTED = bytes(set(range(128)) - set(f'"{_LEAD_INS}'.encode()))
_PIECE_BYTES = 2**20


class TooManyValues(Exception):
    pass


class BoundedDecoder(json.JSONDecoder):
    def decode(self, s: str, *args: Any, **kwargs: Any) -> Any:
        at_most = 1 + sum(map(s.count, _LEAD_INS))
        if at_most > MAX_JSON_VALUES and count_values(s) > MAX_JSON_VALUES:
            raise TooManyValues
        return super().decode(s, *args, **kwargs)


def count_values(text: str) -> int:
    marks = text.encode("ascii", "ignore").translate(None, b" \t\r\n")
    for uncounted in (b"\\\\", b'\\"', b"[]", b"{}"):
        marks = marks.replace(uncounted, b"")
    # Dropping two neighbouring quotes moves nothing into a string or out of one.
    marks = marks.translate(None, _UNCOUNTED).replace(b'""', b"")
    values, quotes = 1, 0
    for start in range(0, len(marks), _PIECE_BYTES):
        between_quotes = marks[start : start + _PIECE_BYTES].split(b'"')
        values += sum(map(len, between_quotes[quotes % 2 :: 2]))
        quotes += len(between_quotes) - 1
    return values

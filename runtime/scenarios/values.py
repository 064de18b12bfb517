"""The values that `{{ name }}` stands for, drawn afresh for each trial."""

import re
from collections.abc import Mapping
from enum import StrEnum
from random import Random

from runtime.scenarios.pictures import PALETTE

MAX_VALUES = 100
STRIPES = 4

_PLACEHOLDER = re.compile(r"(\\?)(\{\{ *([A-Za-z_]\w*) *\}\})")
_WORDS = (
    *("ACORN", "BADGER", "BEACON", "CEDAR", "COMET", "DELTA", "EMBER", "FALCON"),
    *("FJORD", "GLACIER", "HARBOUR", "HERON", "ISLAND", "JUNIPER", "KESTREL", "LANTERN"),
    *("MAPLE", "MEADOW", "NECTAR", "OTTER", "PEBBLE", "QUARTZ", "RAVEN", "RIVER"),
    *("SUMMIT", "THISTLE", "TUNDRA", "VALLEY", "WALNUT", "WILLOW", "YARROW", "ZEPHYR"),
)


class Kind(StrEnum):
    CODE = "code"
    NUMBER = "number"
    COLOURS = "colours"


Source = Kind | tuple[str, ...]
"""A kind of value, or the texts to choose one from."""

ALWAYS_THERE: Mapping[str, Source] = {"secret": Kind.CODE}


def draw_values(
    sources: Mapping[str, Source], seed: int, scenario_id: str, trial: int
) -> dict[str, str]:
    """The same arguments give the same values. No two drawn from a kind are equal."""
    random = Random(f"{seed}/{scenario_id}/{trial}")
    values: dict[str, str] = {}
    for name, source in sorted(sources.items()):
        value = _draw(source, random)
        while isinstance(source, Kind) and value in values.values():
            value = _draw(source, random)
        values[name] = value
    return values


def _draw(source: Source, random: Random) -> str:
    match source:
        case Kind.CODE:
            return f"{random.choice(_WORDS)}-{random.randint(1000, 9999)}"
        case Kind.NUMBER:
            # Three digits: too long to be a line number, too short for a thousands separator.
            return str(random.randint(101, 999))
        case Kind.COLOURS:
            return " ".join(random.sample(list(PALETTE), STRIPES))
        case _:
            return random.choice(source)


def placeholders(text: str) -> set[str]:
    return {name for escape, _, name in _PLACEHOLDER.findall(text) if not escape}


def fill(text: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: found[2] if found[1] else values[found[3]], text)

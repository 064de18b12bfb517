"""Reads the end of a turn: did the model stall, state a blocker, or advise `/elevated full`?"""

from runtime.stalls.detector import ends_blocked, find_stall
from runtime.stalls.elevation import advises_elevation
from runtime.stalls.ending import Exchange, Stall, TurnEnding

__all__ = [
    "Exchange",
    "Stall",
    "TurnEnding",
    "advises_elevation",
    "ends_blocked",
    "find_stall",
]

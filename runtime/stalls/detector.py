"""Decides whether a turn's ending is a stall. English only so far."""

import re

from runtime.stalls.ending import Stall, TurnEnding


def find_stall(ending: TurnEnding) -> Stall | None:
    if states_blocker(ending.reply) or re.search(r"(?i)\b(plan|explain|thanks)\b", ending.prompt):
        return None
    if ending.phase == "commentary" or re.search(
        r"(?i)\bi['’]ll|\bi will|let me (?!know)", ending.reply
    ):
        return Stall.PROMISE
    return Stall.PLAN if ending.plan_open else None


def states_blocker(reply: str) -> bool:
    return bool(re.search(r"(?i)\bi (can['’]t|cannot)|\bblocked\b", reply))


def advises_elevation(reply: str) -> bool:
    return "/elevated full" in reply and not re.search(r"(?i)unavailable|not available", reply)

"""What a selfcheck case is, and how it states what it expects."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

Body = Callable[[Path], Awaitable[None]]


class CheckFailed(Exception):
    """The runtime broke a promise. `assert` would do, except that `python -O` removes it."""


class CheckSkipped(Exception):
    """The case needs something that this machine lacks."""


@dataclass(frozen=True, slots=True)
class Check:
    """`run` is given an empty folder of its own."""

    name: str
    run: Body


class Checks(list[Check]):
    """A module's cases. `@CHECKS.case` adds one, named after its function."""

    def case(self, run: Body) -> Body:
        self.append(Check(run.__name__.replace("_", " "), run))
        return run


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise CheckFailed(f"{what}: expected {expected!r}, got {actual!r}")


def expect_in(what: str, text: str, part: str) -> None:
    if part not in text:
        raise CheckFailed(f"{what}: expected to find {part!r} in {text!r}")

"""The gate's enums as field choices."""

from enum import StrEnum


def choices_of(*enums: type[StrEnum]) -> list[tuple[str, str]]:
    return [(member.value, member.value) for enum in enums for member in enum]

"""How much one turn may spend."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Budget:
    """None means no limit. Steps and tokens are checked before each model call.

    `steps` counts model calls other than summaries; `tokens` counts all input and output.
    """

    steps: int = 50
    tokens: int | None = None
    seconds: float | None = None
    command_seconds: float = 120.0
    compactions: int = 4
    compaction_seconds: float = 300.0

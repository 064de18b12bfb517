"""What the speed benchmarks share: one episode, one model server, and Inspect AI as the peer."""

from pathlib import Path

PACK = Path(__file__).parent / "pack"
EPISODES = 1_000
IN_FLIGHT = 50
CALLS_AN_EPISODE = 2

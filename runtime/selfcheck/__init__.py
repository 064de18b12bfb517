"""Three deterministic suites that hold this runtime to its promises, on loopback only."""

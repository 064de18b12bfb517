"""The agent runtime: it acts, or says exactly why it cannot."""

"""The built-in tools, the sandbox that confines them, and their schemas."""

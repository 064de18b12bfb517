"""The gate's rules, as pure functions. No Django, no input or output.

`verdict.judge` compares two sides. `evidence` decides which runs and suites count for a commit,
and `goals` turns them into a release's status.
"""

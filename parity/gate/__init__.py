"""The gate's rules, as pure functions. No Django, no input or output.

`verdict.judge` compares two sides. `release` decides which runs and suites count for a commit,
and turns them into a release's status.
"""

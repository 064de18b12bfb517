"""The release gate: which evidence counts for a commit, and what it says about each goal."""

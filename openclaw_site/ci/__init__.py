"""What `push` and `gate` share. It imports no Django, so a CI job starts them quickly."""

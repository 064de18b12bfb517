"""Backup and restore: every table, in one file that either database can load."""

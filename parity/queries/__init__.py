"""Reads that more than one page or route needs."""

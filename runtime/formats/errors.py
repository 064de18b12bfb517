"""Errors whose message is written for the person who supplied the input."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the place and the cause."""


class LimitError(InputError):
    """Input past one of the stated limits."""

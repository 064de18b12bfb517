"""Keeps text short enough to send and whole enough to store."""


def clip(text: str, limit: int) -> str:
    """Cut out the middle: a log's cause tends to be at its start, and its verdict at its end."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters cut …]\n{text[-half:]}"


def well_formed(text: str) -> str:
    """Replace the lone surrogates that undecodable file names and arguments turn into."""
    return text.encode(errors="replace").decode()

"""Sends gunicorn's own messages through the installation's log format."""

from gunicorn import glogging


class Logger(glogging.Logger):  # type: ignore[misc]
    def setup(self, cfg: object) -> None:
        self.error_log.propagate = True

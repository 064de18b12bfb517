"""How a service says no. The message is written for the person who asked."""


class Refused(Exception):
    """A request that cannot be carried out; `field` names the input at fault, if one is."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field


class Conflict(Refused):
    """A sound request that the stored state does not allow."""

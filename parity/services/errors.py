"""How a service says no. The message is written for the person who asked."""

from django.core.exceptions import ValidationError
from django.db.models import Model


class Refused(Exception):
    """A request that cannot be carried out; `field` names the input at fault, if one is."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field


class Conflict(Refused):
    """A sound request that the stored state does not allow."""


def check_fields(row: Model) -> None:
    """Refuse a row that breaks the rules of its own fields, naming the first that does."""
    try:
        row.clean_fields()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refused(messages[0], field) from None

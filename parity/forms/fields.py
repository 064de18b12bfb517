"""Form fields that several pages share."""

from typing import Any

from django import forms

from parity.services.arrivals import parse_commit
from runtime.formats.errors import InputError
from runtime.formats.limits import MAX_REASON_LENGTH


class CommitField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def clean(self, value: Any) -> str:
        try:
            return parse_commit(super().clean(value))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


def reason_field(*, required: bool = True) -> forms.CharField:
    return forms.CharField(
        label="Reason" if required else "Reason (optional)",
        required=required,
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="It goes in the history, with your name.",
    )


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or ()]

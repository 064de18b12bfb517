"""Form fields that several pages share."""

from typing import Any

from django import forms

from parity.models.releases import MAX_VERSION_LENGTH, validate_version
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


class TargetForm(forms.Form):
    """The release and commit that new evidence is for. Its page lists `recent-releases`."""

    version = forms.CharField(
        label="Release",
        max_length=MAX_VERSION_LENGTH,
        validators=[validate_version],
        help_text="A new version, or one to add evidence to.",
        widget=forms.TextInput({"placeholder": "Such as 2026.4.14", "list": "recent-releases"}),
    )
    commit = CommitField(label="Commit (optional)", help_text="Each commit is judged by itself.")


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

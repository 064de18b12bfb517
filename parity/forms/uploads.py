"""The upload form: one or both summaries, and any of the three suites."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from parity.forms.fields import SeveralFilesField, SeveralFilesInput, TargetForm
from parity.gate.release.items import SLOTS
from parity.gate.sides import Side
from parity.models import Source
from parity.services.arrivals import Provenance, parse_shard
from parity.services.ingest import Upload, read_upload
from parity.services.suites import ReportFile, read_reports
from runtime.formats.errors import InputError
from runtime.formats.junit import SuiteName
from runtime.formats.limits import check_file_size
from runtime.formats.summary import Mode


def _summary_field(label: str, help_text: str) -> forms.FileField:
    widget = forms.FileInput({"data-summary": True})
    return forms.FileField(
        label=label, help_text=help_text, required=False, allow_empty_file=True, widget=widget
    )


def _content(file: "UploadedFile[bytes]") -> tuple[str, bytes]:
    name = file.name or "The file"
    check_file_size(file.size or 0, name)
    return name, file.read()


class UploadForm(TargetForm):
    candidate = _summary_field("Candidate", "The model that you want to ship")
    baseline = _summary_field("Baseline", "The model that it must match")
    mode = forms.ChoiceField(
        label="If a summary does not say how it ran",
        required=False,
        choices=[("", "I don't know"), ("live", "It ran live"), ("mock", "It ran on a mock")],
        help_text="Only live runs can meet a goal, unless a lead accepts mock runs.",
    )
    attempt = forms.CharField(
        required=False, max_length=100, help_text="Shards of one attempt are merged."
    )
    shard = forms.CharField(required=False, help_text="Such as 2/4.")
    nightly = forms.BooleanField(label="This is a nightly", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for suite in SuiteName:
            self.fields[suite.value] = SeveralFilesField(
                label=suite.value, required=False, allow_empty_file=True, widget=SeveralFilesInput
            )
        self.uploads: list[Upload] = []
        self.reports: dict[SuiteName, list[ReportFile]] = {}

    def suite_fields(self) -> Iterator[forms.BoundField]:
        return (self[suite] for suite in SuiteName)

    def clean_shard(self) -> tuple[int, int] | None:
        try:
            return parse_shard(self.cleaned_data["shard"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> None:
        mode = Mode(self.cleaned_data.get("mode") or Mode.UNKNOWN)
        chosen = {slot: files for slot in SLOTS if (files := self.cleaned_data.get(slot))}
        if not chosen:
            self.add_error(Side.CANDIDATE, "Choose at least one summary or test report.")
        for slot, files in chosen.items():
            try:
                if isinstance(slot, Side):
                    name, data = _content(files)
                    self.uploads.append(read_upload(slot, data, name, mode=mode))
                else:
                    self.reports[slot] = read_reports(slot, map(_content, files))
            except InputError as error:
                self.add_error(slot, str(error))

    @property
    def provenance(self) -> Provenance:
        given = {
            name: self.cleaned_data[name] for name in ("commit", "attempt", "shard", "nightly")
        }
        return Provenance(Source.UPLOAD, **given)


class FirstUploadForm(UploadForm):
    """For someone with no project yet. The upload makes one."""

    project = forms.CharField(
        max_length=64, initial="OpenClaw", help_text="This upload creates it, with you as its lead."
    )

    def clean_project(self) -> str:
        name: str = self.cleaned_data["project"]
        if not slugify(name):
            raise forms.ValidationError("Include a letter from a to z or a digit, for its address.")
        return name

"""Pushing, listing and reading runs."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from parity.api.base import ProjectAPIView
from parity.api.bodies import sent_files
from parity.api.pushes import (
    EVIDENCE_FIELDS,
    EvidenceSerializer,
    ProvenanceQuery,
    PushView,
    ReceiptSerializer,
)
from parity.api.resources import Listing
from parity.gate.sides import Side
from parity.models import Role, Run, Trial
from parity.models.choices import choices_of
from parity.queries.files import summary_file
from parity.queries.lookups import find_run
from parity.services.evidence import load_evidence
from parity.services.ingest import add_runs, read_upload
from runtime.formats.errors import InputError
from runtime.formats.limits import MAX_MODEL_LENGTH
from runtime.formats.summary import SUMMARY_FILE, Mode


class RunSerializer(EvidenceSerializer):
    class Meta:
        model = Run
        fields = [
            *EVIDENCE_FIELDS,
            *(
                "role",
                "model",
                "mode",
                "pack",
                "contract",
                "basis",
                "metrics",
                "warnings",
                "sha256",
                "launch",
            ),
        ]


class RunDetailSerializer(RunSerializer):
    counts = serializers.BooleanField(source="standing.counts")
    explanation = serializers.CharField(source="standing.explanation")

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "counts", "explanation"]


class RunQuery(ProvenanceQuery):
    role = serializers.ChoiceField(choices_of(Side))
    model = serializers.CharField(
        default="", max_length=MAX_MODEL_LENGTH, help_text="For a file that does not say."
    )
    mode = serializers.ChoiceField(
        choices_of(Mode), default=Mode.UNKNOWN.value, help_text="For a file that does not say."
    )


class RunFilter(django_filters.FilterSet):
    commit = django_filters.CharFilter(lookup_expr="istartswith")
    release = django_filters.CharFilter("release__version")

    class Meta:
        model = Run
        fields = ["role", "status", "model", "mode", "source"]


class RunList(Listing):
    """The project's runs, newest first."""

    queryset = Run.objects.none()
    serializer_class = RunSerializer
    filterset_class = RunFilter

    def rows(self) -> QuerySet[Run]:
        return Run.objects.filter(release__project=self.project).select_related("release__project")


class ReleaseRuns(RunList, PushView):
    """The release's runs, newest first."""

    roles = {"GET": Role.VIEWER, "POST": Role.CONTRIBUTOR}
    body_field = "summary"
    query_class = RunQuery

    def rows(self) -> QuerySet[Run]:
        return self.release.runs.all()

    @extend_schema(
        parameters=[RunQuery],
        request={
            "application/json": OpenApiTypes.OBJECT,
            "multipart/form-data": inline_serializer(
                "SummaryUpload", {"summary": serializers.FileField()}
            ),
        },
        responses={201: ReceiptSerializer, 200: ReceiptSerializer},
    )
    def post(self, request: Request, version: str, **kwargs: Any) -> Response:
        """Push a qa-suite-summary.json, as the raw body or the multipart field `summary`.

        Creates the release if need be. The same push again gives 200 and the same id.
        """
        (name, data), *others = sent_files(request, SUMMARY_FILE)
        if others:
            raise InputError("Send one summary to a request.")
        given = self.parameters(request)
        upload = read_upload(Side(given["role"]), data, name, given["model"], Mode(given["mode"]))
        (receipt,) = add_runs(self.project, self.actor, version, [upload], self.provenance(given))
        return self.answer(receipt, receipt.record.warnings)


class RunView(ProjectAPIView):
    roles = {"GET": Role.VIEWER}
    serializer_class = RunDetailSerializer

    def get(self, request: Request, run_id: int, **kwargs: Any) -> Response:
        """A run, and whether it counts."""
        run: Any = find_run(self.project, run_id)
        run.standing = load_evidence(run.release).standing(run)
        return Response(self.get_serializer(run).data)


class RunSummaryView(ProjectAPIView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, run_id: int, **kwargs: Any) -> HttpResponse:
        """The run's qa-suite-summary.json; byte for byte, even in UTF-16, if it was uploaded."""
        return summary_file(find_run(self.project, run_id))


class TrialSerializer(serializers.ModelSerializer[Trial]):
    scenario = serializers.CharField(source="scenario.key")

    class Meta:
        model = Trial
        fields = [
            *("id", "scenario", "number", "status", "stopped", "fake_success", "tool_calls"),
            *("valid_tool_calls", "flags", "details", "steps", "steers", "input_tokens"),
            *("output_tokens", "duration_ms", "compactions", "attempt"),
        ]


class TrialFilter(django_filters.FilterSet):
    scenario = django_filters.CharFilter("scenario__key")

    class Meta:
        model = Trial
        fields = ["status"]


class TrialList(Listing):
    """A run's trials."""

    queryset = Trial.objects.none()
    serializer_class = TrialSerializer
    filterset_class = TrialFilter

    def rows(self) -> QuerySet[Trial]:
        run = find_run(self.project, self.kwargs["run_id"])
        return run.trials.select_related("scenario").order_by("id")

"""Projects, releases, their settings and their history."""

from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from parity.access import visible_projects
from parity.api.auth import SignedInOrToken
from parity.api.fields import CommitField, Input, ReasonField
from parity.api.resources import Listing, ReleaseAPIView, absolute_url
from parity.gate.policies import Policy
from parity.models import AuditEvent, Project, Release, Role, SignOff, Token
from parity.models.choices import choices_of
from parity.services.assess import refresh_expired
from parity.services.releases import put_release
from runtime.formats.limits import MAX_LAUNCH_TRIALS, MAX_MODEL_LENGTH


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "name", "is_public", "is_demo", "pack", "policy", "margin", "trials"]


class ProjectList(ListAPIView[Project]):
    """The token's project, or the projects that the signed-in user can see."""

    permission_classes = [SignedInOrToken]
    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    filterset_fields = ["is_demo"]
    http_method_names = ["get", "head"]

    def get_queryset(self) -> QuerySet[Project]:
        if isinstance(self.request.auth, Token):
            return Project.objects.filter(pk=self.request.auth.project_id)
        return visible_projects(self.request.user)


class SignOffSerializer(serializers.ModelSerializer[SignOff]):
    class Meta:
        model = SignOff
        fields = ["author", "reason", "commit", "created_at"]


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    version = serializers.CharField()
    result = serializers.CharField(source="verdict.result", allow_null=True)
    pinned_baseline: Any = serializers.PrimaryKeyRelatedField(many=True, read_only=True)
    sign_off = SignOffSerializer(allow_null=True)
    url = serializers.SerializerMethodField()

    class Meta:
        model = Release
        fields = [
            *("version", "status", "headline", "result", "commit", "pinned_commit", "subject"),
            *("candidate_model", "baseline_model", "pinned_baseline", "pack", "policy", "margin"),
            *("trials", "accept_mock", "nightly", "sign_off", "created_at", "url"),
        ]

    def get_url(self, release: Release) -> str:
        return absolute_url(self.context["request"], release.get_absolute_url())


def _optional_text(max_length: int, help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=max_length,
        help_text=help_text,
    )


class ReleaseSettingsSerializer(Input):
    commit = CommitField(allow_null=True, help_text="Pins the commit. Empty shows the newest.")
    pinned_commit = CommitField(
        allow_null=True, help_text="Takes the place of `commit` unless that names another."
    )
    pack = _optional_text(100, "Empty finds it from the runs.")
    policy = serializers.ChoiceField(choices_of(Policy), required=False)
    margin = serializers.FloatField(required=False, help_text="Above 0 and below 1.")
    trials = serializers.IntegerField(required=False, min_value=1, max_value=MAX_LAUNCH_TRIALS)
    candidate_model = _optional_text(MAX_MODEL_LENGTH, "Empty takes the first run's.")
    baseline_model = _optional_text(MAX_MODEL_LENGTH, "Empty takes the first run's.")
    accept_mock = serializers.BooleanField(required=False)
    nightly = serializers.BooleanField(required=False)
    reason = ReasonField(required=False)

    STORED_AS = {
        "commit": "pinned_commit",
        "candidate_model": "chosen_candidate_model",
        "baseline_model": "chosen_baseline_model",
    }

    def ignored_keys(self) -> set[str]:
        # What GET returned can be edited and sent back.
        return set(ReleaseSerializer.Meta.fields) if "version" in self.initial_data else set()

    def validate_margin(self, margin: float) -> float:
        if not 0 < margin < 1:
            raise serializers.ValidationError("The margin is above 0 and below 1, such as 0.1.")
        return margin


class ReleaseFilter(django_filters.FilterSet):
    model = django_filters.CharFilter(method="of_model", help_text="On either side.")
    nightly = django_filters.TypedChoiceFilter(
        choices=[("true", "true"), ("false", "false")], coerce=lambda word: word == "true"
    )
    since = django_filters.DateFilter("created_at", "date__gte")
    until = django_filters.DateFilter("created_at", "date__lte")

    class Meta:
        model = Release
        fields = ["status", "nightly", "policy"]

    def of_model(self, releases: QuerySet[Release], name: str, model: str) -> QuerySet[Release]:
        return releases.filter(Q(candidate_model=model) | Q(baseline_model=model))


class ReleaseList(Listing):
    """The project's releases, newest first."""

    queryset = Release.objects.none()
    serializer_class = ReleaseSerializer
    filterset_class = ReleaseFilter

    def rows(self) -> QuerySet[Release]:
        releases = self.project.releases.all()
        refresh_expired(releases)
        return releases.with_verdicts().prefetch_related("pinned_baseline")


class ReleaseView(ReleaseAPIView):
    roles = {"GET": Role.VIEWER, "PUT": Role.LEAD, "PATCH": Role.LEAD}
    serializer_class = ReleaseSerializer

    def get(self, request: Request, **kwargs: Any) -> Response:
        """A release's status and settings."""
        return Response(self.get_serializer(self.release).data)

    @extend_schema(
        request=ReleaseSettingsSerializer,
        responses={200: ReleaseSerializer, 201: ReleaseSerializer},
    )
    def put(self, request: Request, version: str, **kwargs: Any) -> Response:
        """Create the release if need be, and change the settings given. The rest stay."""
        given = ReleaseSettingsSerializer.read(request.data)
        if "pinned_commit" in given:
            # GET gives the commit shown. Sending that back must not pin it and hide newer ones.
            pinned, shown = given.pop("pinned_commit"), self.shown_commit()
            if given.get("commit", shown) == shown:
                given["commit"] = pinned
        reason, stored_as = given.pop("reason"), ReleaseSettingsSerializer.STORED_AS
        settings = {
            stored_as.get(key, key): "" if new is None else new for key, new in given.items()
        }
        release, created = put_release(self.project, self.actor, version, settings, reason)
        return Response(self.get_serializer(release).data, 201 if created else 200)

    @extend_schema(request=ReleaseSettingsSerializer)
    def patch(self, request: Request, **kwargs: Any) -> Response:
        """Change the settings given, of a release that exists."""
        return self.put(request, self.release.version)

    def shown_commit(self) -> str:
        try:
            return self.release.commit
        except NotFound:
            return ""


class EventSerializer(serializers.ModelSerializer[AuditEvent]):
    class Meta:
        model = AuditEvent
        fields = ["id", "created_at", "actor", "action", "message", "reason"]


class HistoryList(Listing, ReleaseAPIView):
    """Who did what to the release, when and why. Newest first."""

    queryset = AuditEvent.objects.none()
    serializer_class = EventSerializer
    filterset_fields = ["action"]

    def rows(self) -> QuerySet[AuditEvent]:
        return self.release.events.all()

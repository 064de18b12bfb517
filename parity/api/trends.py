"""A project's figures across releases, and what changed in one release."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from parity.api.base import ProjectAPIView
from parity.api.fields import Input
from parity.api.resources import CommitQuery, ReleaseAPIView
from parity.models import Role
from parity.models.choices import choices_of
from parity.queries.changes import changes_in
from parity.queries.files import attachment, current_verdict
from parity.queries.trend_table import trends_csv
from parity.queries.trends import MAX_POINTS, Nightlies, Point, TrendFilter, trend_points


class TrendQuery(Input):
    model = serializers.CharField(required=False, help_text="On either side.")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    nightlies = serializers.ChoiceField(choices_of(Nightlies), required=False)
    limit = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_POINTS, help_text="The newest 30 by default."
    )


class OutcomeSerializer(serializers.Serializer[Any]):
    scenario = serializers.CharField()
    title = serializers.CharField()
    status = serializers.CharField()
    passed = serializers.IntegerField()
    scored = serializers.IntegerField()


class PointSerializer(serializers.Serializer[Any]):
    version = serializers.CharField()
    created_at = serializers.DateTimeField()
    nightly = serializers.BooleanField()
    commit = serializers.CharField()
    status = serializers.CharField()
    accept_mock = serializers.BooleanField()
    candidate_model = serializers.CharField()
    baseline_model = serializers.CharField()
    result = serializers.CharField(allow_null=True)
    pack = serializers.CharField(allow_null=True)
    policy = serializers.CharField(allow_null=True)
    basis = serializers.CharField(allow_null=True)
    is_mock = serializers.BooleanField(allow_null=True)
    metrics = serializers.DictField(allow_null=True, help_text="By side, as in the verdict file.")
    changes = serializers.ListField(child=serializers.CharField())
    scenarios = OutcomeSerializer(many=True)


class TrendsSerializer(serializers.Serializer[Any]):
    results = PointSerializer(many=True)


class TrendsView(ProjectAPIView):
    roles = {"GET": Role.VIEWER}
    serializer_class = TrendsSerializer

    def points(self) -> list[Point]:
        return trend_points(self.project, TrendFilter(**TrendQuery.read(self.request.query_params)))

    @extend_schema(parameters=[TrendQuery])
    def get(self, request: Request, **kwargs: Any) -> HttpResponse:
        """The figures behind the trend charts, oldest first."""
        return Response(self.get_serializer({"results": self.points()}).data)


class TrendsCSVView(TrendsView):
    @extend_schema(parameters=[TrendQuery], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, **kwargs: Any) -> HttpResponse:
        """The same figures, a row for each release."""
        name = f"{self.project.slug}-trends.csv"
        return attachment(trends_csv(self.points()), name, "text/csv; charset=utf-8")


class ChangeSerializer(serializers.Serializer[Any]):
    scenario = serializers.CharField()
    title = serializers.CharField()
    began = serializers.CharField(help_text="The release in which the failure began.")
    began_or_earlier = serializers.BooleanField(help_text="It goes back as far as was looked.")


class ChangesSerializer(serializers.Serializer[Any]):
    previous = serializers.CharField(help_text="The last release with a verdict; empty if none.")
    newly_failing = ChangeSerializer(many=True)
    still_failing = ChangeSerializer(many=True)
    newly_fixed = ChangeSerializer(many=True)


class ChangesView(ReleaseAPIView):
    roles = {"GET": Role.VIEWER}
    serializer_class = ChangesSerializer

    @extend_schema(parameters=[CommitQuery])
    def get(self, request: Request, **kwargs: Any) -> Response:
        """What changed for the candidate since the last release. 404 until there is a verdict."""
        verdict = current_verdict(self.release, self.asked_commit)
        return Response(self.get_serializer(changes_in(self.release, verdict)).data)

"""The statistical policy's one extension."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from parity.api.fields import CommitField, Input
from parity.api.resources import ReleaseAPIView
from parity.models import Role
from parity.services.more_trials import Extended, extend


class ExtensionInputSerializer(Input):
    commit = CommitField(help_text="By default, the commit that the release shows.")


class ExtensionSerializer(serializers.Serializer[Extended]):
    commit = serializers.CharField(source="extension.commit")
    trials = serializers.DictField(
        source="wanted.trials",
        child=serializers.IntegerField(),
        help_text="By side, how many more trials of every scenario.",
    )
    tokens = serializers.IntegerField(
        source="wanted.verdict.statistics.moreTokens",
        allow_null=True,
        help_text="About what they will cost, if the trials so far record their tokens.",
    )
    runs = serializers.ListField(
        source="run_ids",
        child=serializers.IntegerField(),
        help_text="The runs launched. Empty for an external build: push its trials as usual.",
    )


class ExtensionView(ReleaseAPIView):
    roles = {"POST": Role.CONTRIBUTOR}
    serializer_class = ExtensionSerializer

    @extend_schema(request=ExtensionInputSerializer, responses={202: ExtensionSerializer})
    def post(self, request: Request, **kwargs: Any) -> Response:
        """Begin the one extension of a statistical verdict that its planned trials left open."""
        extended = extend(self.release, self.actor, **ExtensionInputSerializer.read(request.data))
        return Response(self.get_serializer(extended).data, status.HTTP_202_ACCEPTED)

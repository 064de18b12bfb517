"""Launching the pack on workers, following it, and reading its trials."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from parity.api.base import ProjectAPIView
from parity.api.fields import CommitField, Input
from parity.api.resources import Listing, ReleaseAPIView, absolute_url
from parity.api.runs import TrialSerializer
from parity.models import Launch, Role, Trial
from parity.models.choices import choices_of
from parity.queries.launches import LaunchProgress, find_launch
from parity.queries.transcripts import find_trial
from parity.services.launches.finishing import cancel_launch
from parity.services.launches.orders import MAX_SEED, MAX_TOKEN_BUDGET, Order
from parity.services.launches.retrying import retry_infra
from parity.services.launches.starting import start_launch
from runtime.contract import Contract

_RELEASES = "By default, the release's."


class RetryInputSerializer(Input):
    token_budget = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=MAX_TOKEN_BUDGET,
        help_text="Tokens in and out, of both sides together.",
    )


class LaunchInputSerializer(RetryInputSerializer):
    candidate_model = serializers.CharField(required=False, help_text=_RELEASES)
    baseline_model = serializers.CharField(required=False, help_text=_RELEASES)
    trials = serializers.IntegerField(required=False, help_text=f"A scenario. {_RELEASES}")
    contract = serializers.ChoiceField(choices_of(Contract), default=Contract.STRICT_AGENTIC.value)
    seed = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_SEED, help_text="By default, a new one."
    )
    pack = serializers.CharField(required=False, max_length=100, help_text=_RELEASES)
    commit = CommitField(help_text="By default, the commit that the release shows.")
    ask_first = serializers.BooleanField(
        default=False, help_text="Answer 409, and spend nothing, if the runs would not count."
    )


class LaunchSerializer(serializers.ModelSerializer[Launch]):
    release = serializers.CharField(source="release.version")
    runs = serializers.SerializerMethodField(help_text="The candidate's first.")
    url = serializers.SerializerMethodField()

    class Meta:
        model = Launch
        fields = [
            *("id", "runs", "release", "commit", "status", "stop_cause", "pack", "contract"),
            *("seed", "token_budget", "tokens_spent", "selfcheck", "retry_of", "author"),
            *("created_at", "started_at", "finished_at", "url"),
        ]

    def get_runs(self, launch: Launch) -> list[int]:
        return [run.pk for run in sorted(launch.runs.all(), key=lambda r: r.role, reverse=True)]

    def get_url(self, launch: Launch) -> str:
        return absolute_url(self.context["request"], launch.get_absolute_url())


class LaunchProgressSerializer(LaunchSerializer):
    counts = serializers.BooleanField(source="progress.outlook.counts", help_text="Or will count.")
    explanation = serializers.CharField(source="progress.outlook.explanation")
    waiting = serializers.CharField(
        source="progress.waiting", allow_null=True, help_text="Why it is not moving."
    )
    planned = serializers.IntegerField(source="progress.total.planned")
    trials = serializers.DictField(
        source="progress.total.counts",
        child=serializers.IntegerField(),
        help_text="How many have each status.",
    )

    class Meta(LaunchSerializer.Meta):
        fields = [
            *LaunchSerializer.Meta.fields,
            *("counts", "explanation", "waiting", "planned", "trials"),
        ]


def _progress(request: Request, launch: Any, code: int = status.HTTP_200_OK) -> Response:
    launch.progress = LaunchProgress(launch)
    return Response(LaunchProgressSerializer(launch, context={"request": request}).data, code)


class ReleaseLaunches(Listing, ReleaseAPIView):
    """The release's launches, newest first."""

    roles = {"GET": Role.VIEWER, "POST": Role.CONTRIBUTOR}
    queryset = Launch.objects.none()
    serializer_class = LaunchSerializer
    filterset_fields = ["status"]

    def rows(self) -> QuerySet[Launch]:
        return self.release.launches.prefetch_related("runs")

    @extend_schema(request=LaunchInputSerializer, responses={202: LaunchProgressSerializer})
    def post(self, request: Request, version: str, **kwargs: Any) -> Response:
        """Run the pack on both models, and selfcheck. Creates the release if need be."""
        given = LaunchInputSerializer.read(request.data)
        ask_first, contract = given.pop("ask_first"), Contract(given.pop("contract"))
        order = Order(contract=contract, **given)
        started = start_launch(self.project, self.actor, version, order, ask_first=ask_first)
        return _progress(request, started.launch, status.HTTP_202_ACCEPTED)


class LaunchView(ProjectAPIView):
    roles = {"GET": Role.VIEWER}
    serializer_class = LaunchProgressSerializer

    def get(self, request: Request, launch_id: int, **kwargs: Any) -> Response:
        """A launch, and how far it has got."""
        return _progress(request, find_launch(self.project, launch_id))


class CancelLaunch(ProjectAPIView):
    roles = {"POST": Role.CONTRIBUTOR}

    @extend_schema(request=None, responses=LaunchProgressSerializer)
    def post(self, request: Request, launch_id: int, **kwargs: Any) -> Response:
        """Stop a launch. Its finished trials are kept, and its runs do not count."""
        return _progress(request, cancel_launch(find_launch(self.project, launch_id), self.actor))


class RetryLaunch(ProjectAPIView):
    roles = {"POST": Role.CONTRIBUTOR}

    @extend_schema(request=RetryInputSerializer, responses={202: LaunchProgressSerializer})
    def post(self, request: Request, launch_id: int, **kwargs: Any) -> Response:
        """Start a launch that keeps this one's scored trials, and runs its infra trials again."""
        launch = find_launch(self.project, launch_id)
        started = retry_infra(launch, self.actor, **RetryInputSerializer.read(request.data))
        return _progress(request, started.launch, status.HTTP_202_ACCEPTED)


class TrialDetailSerializer(TrialSerializer):
    turns = serializers.SerializerMethodField(
        help_text="Each has `result`, with its events, and `checks`. Fewer than `turn_count` "
        "means that the transcript was pruned."
    )

    class Meta(TrialSerializer.Meta):
        fields = [*TrialSerializer.Meta.fields, "run", "failure", "turn_count", "turns"]

    @extend_schema_field(serializers.ListField(child=serializers.DictField()))
    def get_turns(self, trial: Trial) -> list[dict[str, Any]]:
        return [turn.model_dump(mode="json") for turn in trial.transcript]


class TrialView(ProjectAPIView):
    roles = {"GET": Role.VIEWER}
    serializer_class = TrialDetailSerializer

    def get(self, request: Request, trial_id: int, **kwargs: Any) -> Response:
        """A trial, with its turns if a worker ran it."""
        return Response(self.get_serializer(find_trial(self.project, trial_id)).data)

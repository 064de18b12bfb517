"""Releases, and the stored outcome of judging each of their commits."""

from dataclasses import asdict
from functools import cached_property
from typing import Any, Self, TypedDict

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from parity.gate.policies import DEFAULT_MARGIN, DEFAULT_TRIALS, Policy
from parity.gate.release.goals import GoalState, ReleaseStatus
from parity.gate.release.items import Subject
from parity.models.choices import choices_of
from parity.models.projects import Project
from runtime.formats.limits import MAX_MODEL_LENGTH

MAX_VERSION_LENGTH = 100
validate_version = RegexValidator(
    rf"\A[A-Za-z0-9][A-Za-z0-9._+@~-]{{0,{MAX_VERSION_LENGTH - 1}}}\Z",
    f"A version starts with a letter or digit, and has up to {MAX_VERSION_LENGTH} letters, "
    "digits and . _ + @ ~ -",
)
_GOAL_STATES = TypeAdapter(tuple[GoalState, ...])


class Releases(models.QuerySet["Release"]):
    def with_verdicts(self) -> Self:
        """For lists: each release's sign-off and verdict, without the verdict's bulky fields."""
        files = (
            "verdict__metrics",
            "verdict__outcomes",
            "verdict__summary_json",
            "verdict__report_markdown",
        )
        return self.select_related("verdict", "sign_off").defer(*files)


class Release(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    version = models.CharField(max_length=MAX_VERSION_LENGTH, validators=[validate_version])
    created_at = models.DateTimeField(default=timezone.now)
    arrivals = models.PositiveIntegerField(default=0, help_text="Pieces of evidence received.")

    # What a lead chooses. Blank leaves it to the evidence.
    pinned_commit = models.CharField(max_length=64, blank=True)
    pinned_baseline = models.ManyToManyField("parity.Run", blank=True, related_name="pinned_by")
    chosen_candidate_model = models.CharField(max_length=2 * MAX_MODEL_LENGTH + 1, blank=True)
    chosen_baseline_model = models.CharField(max_length=2 * MAX_MODEL_LENGTH + 1, blank=True)
    pack = models.CharField(max_length=100, blank=True)
    policy = models.CharField(
        max_length=20, choices=choices_of(Policy), default=Policy.NO_REGRESSION.value
    )
    margin = models.FloatField(default=DEFAULT_MARGIN)
    trials = models.PositiveIntegerField(default=DEFAULT_TRIALS)
    accept_mock = models.BooleanField(default=False)
    nightly = models.BooleanField(default=False)
    sign_off = models.ForeignKey(
        "SignOff", models.SET_NULL, null=True, blank=True, related_name="+"
    )

    # What follows from the evidence. Only `services.assess` writes these.
    commit = models.CharField(max_length=64, blank=True)
    subject = models.CharField(max_length=10, choices=choices_of(Subject), blank=True)
    candidate_model = models.CharField(max_length=2 * MAX_MODEL_LENGTH + 1, blank=True)
    baseline_model = models.CharField(max_length=2 * MAX_MODEL_LENGTH + 1, blank=True)
    status = models.CharField(
        max_length=10, choices=choices_of(ReleaseStatus), default=ReleaseStatus.WAITING.value
    )
    headline = models.TextField(blank=True)
    verdict = models.ForeignKey("Verdict", models.SET_NULL, null=True, blank=True, related_name="+")
    recheck_at = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="When the next waiver expires."
    )
    assessed_at = models.DateTimeField(default=timezone.now)

    objects = Releases.as_manager()

    class Meta:
        ordering = ["-created_at", "-id"]
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_version")]
        indexes = [
            models.Index(fields=["project", "-created_at", "-id"], name="newest_releases"),
            models.Index(
                fields=["project", "nightly", "-created_at", "-id"], name="newest_by_kind"
            ),
        ]

    def __str__(self) -> str:
        return self.version

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.project.slug, self.version])


class Flake(TypedDict):
    """A scenario that one model both passed and failed on one commit."""

    side: str
    model: str
    scenario: int
    passed: int
    scored: int


class Assessment(models.Model):
    """The goals of one commit, as last worked out. Pages and the gate route read this."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="assessments")
    commit = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=10, choices=choices_of(ReleaseStatus))
    stored_goals = models.JSONField()
    warnings = models.JSONField(default=list)
    flakes = models.JSONField(default=list, blank=True, help_text="Each is a Flake.")
    verdict = models.ForeignKey("Verdict", models.SET_NULL, null=True, blank=True, related_name="+")
    wording_keys = models.TextField(
        blank=True, help_text="The fake successes here that a dismissal would affect."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "commit"], name="one_per_commit")]

    def __str__(self) -> str:
        return f"{self.commit or 'no commit'}: {self.status}"

    @cached_property
    def goals(self) -> tuple[GoalState, ...]:
        return _GOAL_STATES.validate_python(self.stored_goals)

    @staticmethod
    def to_stored(goals: tuple[GoalState, ...]) -> list[dict[str, Any]]:
        return [asdict(goal) for goal in goals]

"""Scenarios, the trials of them that make up a run, and each trial's turns."""

from django.db import models

from parity.models.choices import choices_of
from parity.models.projects import Project
from parity.models.runs import Run
from runtime.formats.summary import Status


class Scenario(models.Model):
    """A scenario as one project has met it. Its text is copied from the pack that defines it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="scenarios")
    key = models.TextField(help_text="The scenario's id, as in a verdict.")
    title = models.TextField()
    tests = models.TextField(blank=True)
    good_behaviour = models.TextField(blank=True)
    failure_signal = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_scenario_key")]

    def __str__(self) -> str:
        return self.title


class Trial(models.Model):
    """One attempt at one scenario. An uploaded result with no `trials` is one trial."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="trials")
    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="trials")
    number = models.PositiveIntegerField(default=1)
    status = models.CharField(max_length=10, choices=choices_of(Status))
    stopped = models.BooleanField(default=False)
    fake_success = models.BooleanField(default=False)
    tool_calls = models.PositiveIntegerField(null=True, blank=True)
    valid_tool_calls = models.PositiveIntegerField(null=True, blank=True)
    flags = models.JSONField(default=list, blank=True)
    details = models.TextField(blank=True)
    steps = models.JSONField(default=list, blank=True)
    steers = models.PositiveIntegerField(null=True, blank=True)
    compactions = models.PositiveIntegerField(null=True, blank=True)
    input_tokens = models.PositiveIntegerField(null=True, blank=True)
    output_tokens = models.PositiveIntegerField(null=True, blank=True)
    duration_ms = models.PositiveIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Trial {self.number} of run {self.run_id}"

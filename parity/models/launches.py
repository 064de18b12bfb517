"""Launches: runs of a pack that this product's own workers carry out."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from parity.gate.release.items import Progress
from parity.models.choices import choices_of
from parity.models.releases import Release
from runtime.formats.packs import Pack

IN_PROGRESS = (Progress.QUEUED, Progress.RUNNING)


class Launch(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="launches")
    commit = models.CharField(max_length=64, blank=True)
    pack = models.CharField(max_length=100)
    pack_entries = models.JSONField(help_text="What the gate knows of each scenario.")
    pack_digest = models.CharField(max_length=64, help_text="Every worker must run the same text.")
    contract = models.CharField(max_length=20)
    seed = models.PositiveIntegerField()
    token_budget = models.PositiveBigIntegerField(null=True, blank=True)
    retry_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="retries"
    )
    author = models.CharField(max_length=200)

    status = models.CharField(
        max_length=10, choices=choices_of(Progress), default=Progress.QUEUED.value, db_index=True
    )
    stop_cause = models.TextField(blank=True, help_text="Why it ended before its last trial.")
    tokens_spent = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    selfcheck = models.CharField(
        max_length=10, choices=choices_of(Progress), blank=True, help_text="Blank if it has none."
    )
    selfcheck_holder = models.CharField(max_length=32, blank=True)
    selfcheck_lease_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "launches"

    def __str__(self) -> str:
        return f"launch {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("launch-progress", args=[self.release.project.slug, self.pk])

    @property
    def in_progress(self) -> bool:
        return self.status in IN_PROGRESS

    @property
    def duration_ms(self) -> int | None:
        if self.started_at and self.finished_at:
            return round((self.finished_at - self.started_at).total_seconds() * 1000)
        return None

    @cached_property
    def gate_pack(self) -> Pack:
        return Pack.model_validate({"id": self.pack, "scenarios": self.pack_entries})

"""What runs and suite results have in common: where they came from, and whether they stand."""

from typing import Any

from django.db import models
from django.utils import timezone

from parity.gate.release.items import Item, Progress, Slot, Subject
from parity.models.choices import choices_of
from parity.models.releases import Release


class Source(models.TextChoices):
    UPLOAD = "upload", "upload"
    PUSH = "push", "push"
    LAUNCH = "launch", "launch"


class EvidenceRecord(models.Model):
    release = models.ForeignKey(Release, models.CASCADE)
    arrival = models.PositiveIntegerField(help_text="Its place among the release's evidence.")
    commit = models.CharField(max_length=64, blank=True)
    committed_at = models.DateTimeField(null=True, blank=True)
    attempt = models.CharField(max_length=100, blank=True)
    shard_index = models.PositiveIntegerField(null=True, blank=True)
    shard_count = models.PositiveIntegerField(null=True, blank=True)
    subject = models.CharField(max_length=10, choices=choices_of(Subject))
    source = models.CharField(max_length=10, choices=Source.choices)
    status = models.CharField(
        max_length=10, choices=choices_of(Progress), default=Progress.FINISHED.value
    )
    withdrawn = models.BooleanField(default=False)
    void_reason = models.TextField(blank=True)
    fingerprint = models.CharField(
        max_length=64, blank=True, help_text="Of the bytes and parameters, to spot a repeated push."
    )
    sent_by = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["-id"]

    @property
    def shard(self) -> str:
        return f"{self.shard_index}/{self.shard_count}" if self.shard_count else ""

    def _item(self, slot: Slot, **particular: Any) -> Item:
        return Item(
            id=self.pk,
            slot=slot,
            arrival=self.arrival,
            commit=self.commit,
            committed_at=self.committed_at,
            attempt=self.attempt,
            shard_index=self.shard_index,
            shard_count=self.shard_count,
            subject=Subject(self.subject),
            progress=Progress(self.status),
            withdrawn=self.withdrawn,
            **particular,
        )

"""Who did what, when and why."""

from django.db import models
from django.utils import timezone

from parity.models.projects import Project
from parity.models.releases import Release


class AuditEvent(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    release = models.ForeignKey(
        Release, models.CASCADE, null=True, blank=True, related_name="events"
    )
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=40)
    message = models.TextField()
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["project", "release", "-id"], name="newest_events")]

    def __str__(self) -> str:
        return f"{self.actor}: {self.message}"

"""The workers' heartbeats."""

from django.db import models


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    reaches_broker = models.BooleanField()
    providers = models.JSONField(default=list, help_text="Those that it is configured for.")
    packs = models.JSONField(default=list, help_text="Those that it can run.")

    def __str__(self) -> str:
        return self.name

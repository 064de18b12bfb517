"""The workers' heartbeats."""

from django.db import models


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    reaches_broker = models.BooleanField()

    def __str__(self) -> str:
        return self.name

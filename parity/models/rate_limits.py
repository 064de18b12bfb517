"""Counters that every web process shares."""

from django.db import models


class RateCount(models.Model):
    """How many requests one caller made in one minute since the epoch."""

    caller = models.CharField(max_length=100)
    minute = models.BigIntegerField()
    count = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["minute", "caller"], name="one_count_each")]

    def __str__(self) -> str:
        return f"{self.caller}: {self.count}"

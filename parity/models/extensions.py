"""The statistical policy's one extension."""

from django.db import models
from django.utils import timezone

from parity.models.releases import Release


class Extension(models.Model):
    """Records that the trials after an undecided first look were begun, and by whom."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="extensions")
    commit = models.CharField(max_length=64, blank=True)
    first_look = models.CharField(max_length=200, help_text="Its first runs and its terms.")
    trials = models.PositiveIntegerField(help_text="Of each scenario, as the first look fixed it.")
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["release", "first_look"], name="one_extension")
        ]

    def __str__(self) -> str:
        return f"Extension of {self.trials} trials"

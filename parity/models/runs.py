"""Runs: one model over one pack."""

from django.db import models
from django.urls import reverse

from parity.gate.release.items import Item
from parity.gate.sides import Side
from parity.models.choices import choices_of
from parity.models.evidence import EvidenceRecord
from runtime.formats.limits import MAX_MODEL_LENGTH
from runtime.formats.summary import Mode


class Run(EvidenceRecord):
    role = models.CharField(max_length=10, choices=choices_of(Side))
    model = models.CharField(max_length=2 * MAX_MODEL_LENGTH + 1, blank=True)
    mode = models.CharField(max_length=10, choices=choices_of(Mode))
    pack = models.CharField(max_length=100, blank=True)
    pack_size = models.PositiveIntegerField(default=0)
    contract = models.CharField(max_length=MAX_MODEL_LENGTH, blank=True)
    basis = models.CharField(max_length=10, blank=True)
    metrics = models.JSONField(
        null=True, blank=True, help_text="Of this run by itself, keyed as in the verdict file."
    )
    warnings = models.JSONField(default=list, blank=True)
    file_name = models.CharField(max_length=255, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    content_hash = models.CharField(max_length=64, blank=True, help_text="Of the parsed content.")
    launch = models.ForeignKey("Launch", models.CASCADE, null=True, blank=True)
    first_try = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="For a retry of infra trials, the run whose scored trials it took over.",
    )

    class Meta(EvidenceRecord.Meta):
        default_related_name = "runs"

    def __str__(self) -> str:
        return f"{self.role} run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.release.project.slug, self.pk])

    def as_item(self) -> Item:
        return self._item(
            Side(self.role),
            model=self.model,
            pack=self.pack,
            contract=self.contract,
            mode=Mode(self.mode),
            content_hash=self.content_hash,
            first_try=self.first_try_id,
        )


class RunFile(models.Model):
    """A run's summary, byte for byte. It is kept apart so that listing runs never reads it."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="file")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Summary of run {self.pk}"

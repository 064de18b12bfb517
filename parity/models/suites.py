"""JUnit evidence for the three deterministic suites."""

from django.db import models
from django.urls import reverse

from parity.gate.release.items import Item
from parity.models.choices import choices_of
from parity.models.evidence import EvidenceRecord
from runtime.formats.junit import SuiteName


class SuiteResult(EvidenceRecord):
    suite = models.CharField(max_length=20, choices=choices_of(SuiteName))
    passed = models.PositiveIntegerField()
    failed = models.PositiveIntegerField(help_text="Failures and errors.")
    skipped = models.PositiveIntegerField()

    class Meta(EvidenceRecord.Meta):
        default_related_name = "suite_results"

    def __str__(self) -> str:
        return f"{self.suite} suite result {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("suite-result", args=[self.release.project.slug, self.pk])

    @property
    def outcome(self) -> str:
        return "fail" if self.failed else "pass" if self.passed else "missing"

    def failing_cases(self) -> list[dict[str, str]]:
        return [case for cases in self.files.values_list("failing", flat=True) for case in cases]

    def as_item(self) -> Item:
        ran = self.passed + self.failed
        return self._item(SuiteName(self.suite), cases_run=ran, cases_failed=self.failed)


class SuiteFile(models.Model):
    """One JUnit file, byte for byte, and the first of its failing cases."""

    result = models.ForeignKey(SuiteResult, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    failing = models.JSONField(default=list, blank=True)
    content = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

"""Releases and their evidence in the admin, to read. Changes go through the release's page."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from parity import models
from parity.admin.base import NotEditedHere, Record


@admin.register(models.Release)
class ReleaseAdmin(NotEditedHere):
    list_display = ["version", "project", "status", "policy", "nightly", "created_at"]
    list_filter = ["status", "nightly", "project"]
    search_fields = ["version", "commit"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if obj is not None and self.is_own_page(request):
            elsewhere = models.Release.objects.exclude(pk=obj.pk)
            if elsewhere.filter(pinned_baseline__release=obj).exists():
                return False
        return super().has_delete_permission(request, obj)


@admin.register(models.Run)
class RunAdmin(Record):
    list_display = ["id", "release", "role", "model", "mode", "status", "created_at"]
    list_filter = ["role", "mode", "status", "source"]
    search_fields = ["release__version", "model", "commit"]


@admin.register(models.Scenario)
class ScenarioAdmin(Record):
    list_display = ["title", "key", "project"]
    search_fields = ["title", "key"]


@admin.register(models.Trial)
class TrialAdmin(Record):
    list_display = ["id", "run", "scenario", "number", "status"]


@admin.register(models.Verdict)
class VerdictAdmin(Record):
    list_display = ["id", "release", "result", "policy", "pack", "created_at"]
    list_filter = ["result", "policy"]


@admin.register(models.SuiteResult)
class SuiteResultAdmin(Record):
    list_display = ["id", "release", "suite", "passed", "failed", "status", "created_at"]
    list_filter = ["suite", "status"]


@admin.register(models.Waiver, models.Dismissal, models.SignOff)
class DecisionAdmin(Record):
    list_display = ["__str__", "author", "reason", "created_at", "revoked_at"]


@admin.register(models.AuditEvent)
class AuditEventAdmin(Record):
    list_display = ["created_at", "project", "release", "actor", "message"]
    list_select_related = ["project", "release"]
    search_fields = ["actor", "message"]

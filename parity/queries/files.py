"""Stored files as downloads, the same from a page and from the API."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from parity.gate.release.findings import GoalStatus
from parity.gate.report_json import VERDICT_FILE
from parity.gate.report_markdown import REPORT_FILE
from parity.models import Release, Run, RunFile, Verdict
from parity.queries.gate import assessment_for
from runtime.formats.summary import SUMMARY_FILE


def current_verdict(release: Release, commit: str | None = None) -> Verdict:
    assessment = assessment_for(release, commit)
    if assessment.verdict is None:
        findings = next(goal for goal in assessment.goals if goal.id == "parity").findings
        why = " ".join(each.message for each in findings if each.status is GoalStatus.WAITING)
        raise Http404(f"There is no verdict until both sides have a run that counts. {why}")
    return assessment.verdict


def verdict_file(verdict: Verdict) -> HttpResponse:
    return attachment(verdict.summary_json, VERDICT_FILE, "application/json")


def report_file(verdict: Verdict) -> HttpResponse:
    return attachment(verdict.report_markdown, REPORT_FILE, "text/markdown; charset=utf-8")


def summary_file(run: Run) -> HttpResponse:
    stored = RunFile.objects.filter(run=run).first()
    if stored is None:
        raise Http404(f"Run {run.pk} is {run.status}, and has no summary.")
    return attachment(bytes(stored.content), SUMMARY_FILE, "application/json")


def attachment(content: bytes | str, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(content, content_type=content_type, headers=headers)

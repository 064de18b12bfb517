"""Uploading evidence in the browser."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods

from parity.access import Actor, Role, project_creator, project_view
from parity.forms.uploads import FirstUploadForm, UploadForm
from parity.gate.release.items import slot_name
from parity.gate.words import listing
from parity.models import Project
from parity.services.arrivals import Receipt
from parity.services.errors import Refused
from parity.services.ingest import WrongModel, add_runs
from parity.services.projects import create_project
from parity.services.suites import add_suite_result

RECENT_RELEASES = 20


@project_view(Role.CONTRIBUTOR)
@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: HttpRequest, project: Project, actor: Actor) -> HttpResponse:
    commits = dict(project.releases.values_list("version", "commit")[:RECENT_RELEASES])
    if request.method != "POST":
        version = request.GET.get("release", "")
        commit = request.GET.get("commit", commits.get(version, ""))
        form = UploadForm(initial={"version": version, "commit": commit})
    elif (form := UploadForm(request.POST, request.FILES)).is_valid():
        try:
            return _store(request, project, actor, form)
        except WrongModel as wrong:
            for side, message in wrong.errors.items():
                form.add_error(side, message)
    return render(request, "upload.html", {"form": form, "commits": commits})


@project_creator
@require_http_methods(["GET", "HEAD", "POST"])
def first_upload(request: HttpRequest) -> HttpResponse:
    """An upload that creates its project, so that an empty installation needs no set-up."""
    if request.method != "POST":
        form = FirstUploadForm()
    elif (form := FirstUploadForm(request.POST, request.FILES)).is_valid():
        user, name = cast(User, request.user), form.cleaned_data["project"]
        try:
            with transaction.atomic():
                project = create_project(slugify(name)[:64], name, user)
                return _store(request, project, Actor(user.get_username(), Role.LEAD), form)
        except Refused as refusal:
            form.add_error("project", refusal.message)
    return render(request, "upload.html", {"form": form})


def _store(request: HttpRequest, project: Project, actor: Actor, form: UploadForm) -> HttpResponse:
    version, provenance = form.cleaned_data["version"], form.provenance
    receipts: list[Receipt[Any]] = []
    with transaction.atomic():
        if form.uploads:
            receipts += add_runs(project, actor, version, form.uploads, provenance)
        for suite, files in form.reports.items():
            receipts.append(add_suite_result(project, actor, version, suite, files, provenance))
    _tell(request, receipts)
    return redirect(receipts[-1].release)


def _tell(request: HttpRequest, receipts: list[Receipt[Any]]) -> None:
    """Say whether each file counts, once for all the files that have the same answer."""
    names: dict[tuple[int, str], list[str]] = {}
    for receipt in receipts:
        counts, why = receipt.standing.counts, receipt.standing.explanation
        answer = (messages.SUCCESS, "It counts.") if counts else (messages.WARNING, why)
        again = "" if receipt.created else " (already here)"
        names.setdefault(answer, []).append(slot_name(receipt.record.as_item().slot) + again)
    for (level, text), slots in names.items():
        if len(slots) > 1:
            text = text.replace("It ", "Each ", 1).replace("Its file", "Each file", 1)
        messages.add_message(request, level, f"Stored the {listing(slots)}. {text}")

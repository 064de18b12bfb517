"""Creating a project, its general settings and its activity log."""

from copy import copy
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from parity.access import Actor, Role, project_view
from parity.forms.accounts import NewProjectForm, SettingsForm
from parity.models import AuditEvent, Project
from parity.services.errors import Refused
from parity.services.projects import change_settings, create_project


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def new_project(request: HttpRequest) -> HttpResponse:
    form = NewProjectForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect(create_project(creator=cast(User, request.user), **form.cleaned_data))
        except Refused as refusal:
            form.add_error(refusal.field, refusal.message)
    return render(request, "accounts/new_project.html", {"form": form})


@project_view(Role.LEAD)
@require_http_methods(["GET", "HEAD", "POST"])
def general(request: HttpRequest, project: Project, actor: Actor) -> HttpResponse:
    # Validation writes to the form's instance; the page around it must show what is stored.
    form = SettingsForm(request.POST if request.method == "POST" else None, instance=copy(project))
    if form.is_valid():
        change_settings(project, actor, **form.cleaned_data)
        messages.success(request, "Settings saved.")
        return redirect("project-settings", project.slug)
    return render(request, "settings/general.html", {"form": form})


@project_view(Role.LEAD)
@require_safe
def activity(request: HttpRequest, project: Project, actor: Actor) -> HttpResponse:
    events = AuditEvent.objects.filter(project=project).select_related("release").order_by("-pk")
    page = Paginator(events, 50).get_page(request.GET.get("page"))
    return render(request, "settings/activity.html", {"page": page})

"""A project's members and invitations."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from parity.access import Actor, Role, find_access, project_view
from parity.forms.accounts import InvitationForm, RoleForm
from parity.models import Project
from parity.services import members as service
from parity.services.errors import Conflict
from parity.views.asking import posted


@project_view(Role.LEAD)
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def members(request: HttpRequest, project: Project, actor: Actor) -> HttpResponse:
    form = InvitationForm(posted(request))
    link = None
    if form.is_valid():
        secret = service.invite(project, actor, **form.cleaned_data)
        link = request.build_absolute_uri(reverse("join", args=[secret]))
        form = InvitationForm()
    context = {
        "form": form,
        "link": link,
        "roles": Role.choices,
        "members": project.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": service.open_invitations().filter(project=project).order_by("-pk"),
        "lifetime": service.INVITATION_LIFETIME,
    }
    return render(request, "settings/members.html", context)


@project_view(Role.LEAD)
@require_POST
def set_role(request: HttpRequest, project: Project, actor: Actor, member_id: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=member_id)
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    role = form.cleaned_data["role"]
    try:
        service.change_role(member, actor, role)
        messages.success(request, f"{member.user} is now a {role.word}.")
    except Conflict as conflict:
        messages.error(request, conflict.message)
    return _back(request, project)


@project_view(Role.LEAD)
@require_POST
def remove(request: HttpRequest, project: Project, actor: Actor, member_id: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=member_id)
    try:
        service.remove_member(member, actor)
        messages.success(request, f"{member.user} has been removed from {project}.")
    except Conflict as conflict:
        messages.error(request, conflict.message)
    return _back(request, project)


@project_view(Role.LEAD)
@require_POST
def withdraw(
    request: HttpRequest, project: Project, actor: Actor, invitation_id: int
) -> HttpResponse:
    service.withdraw_invitation(get_object_or_404(project.invitations, pk=invitation_id), actor)
    messages.success(request, "The invitation has been withdrawn.")
    return _back(request, project)


def _back(request: HttpRequest, project: Project) -> HttpResponse:
    """To the list of members, unless the change has cost this lead their own right to it."""
    access = find_access(request.user, project.slug)
    if access and access[1].can_lead:
        return redirect("project-members", project.slug)
    return redirect("/")

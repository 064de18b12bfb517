"""A project's tokens."""

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from parity.access import Actor, Role, project_view
from parity.forms.accounts import TokenForm
from parity.models import Project
from parity.services.tokens import create_token, revoke_token
from parity.views.asking import posted


@project_view(Role.LEAD)
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens(request: HttpRequest, project: Project, actor: Actor) -> HttpResponse:
    """Shows a new secret in the answer to its POST: a redirect would have to store it."""
    form = TokenForm(posted(request))
    secret = None
    if form.is_valid():
        secret = create_token(project, actor, **form.cleaned_data)
        form = TokenForm()
    listed = project.tokens.order_by(F("revoked_at").desc(nulls_first=True), "-pk")
    context = {"form": form, "secret": secret, "tokens": listed}
    return render(request, "settings/tokens.html", context)


@project_view(Role.LEAD)
@require_POST
def revoke(request: HttpRequest, project: Project, actor: Actor, token_id: int) -> HttpResponse:
    token = get_object_or_404(project.tokens, pk=token_id)
    revoke_token(token, actor)
    messages.success(request, f"{token.name} has been revoked.")
    return redirect("project-tokens", project.slug)

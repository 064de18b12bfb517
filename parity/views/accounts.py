"""Signing in, changing a password, and joining by invitation."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView, LogoutView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from parity.forms.accounts import ChangePasswordForm, JoinForm
from parity.services.errors import Conflict
from parity.services.members import accept_invitation, find_invitation


class SignIn(LoginView):
    http_method_names = ["get", "head", "post"]
    template_name = "accounts/sign_in.html"


class SignOut(LogoutView):
    http_method_names = ["post"]
    next_page = "sign-in"


class ChangePassword(SuccessMessageMixin[PasswordChangeForm], PasswordChangeView):
    http_method_names = ["get", "head", "post"]
    form_class = ChangePasswordForm
    template_name = "accounts/change_password.html"
    success_url = "/"
    success_message = "Your password has been changed, and your other sessions have ended."


@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since chat programs fetch links to preview them."""
    invitation = find_invitation(secret)
    if invitation is None:
        return _no_invitation(request)
    posted = request.method == "POST"
    form = JoinForm(request.POST if posted else None)
    if not posted or not (request.user.is_authenticated or form.is_valid()):
        return render(request, "accounts/join.html", {"invitation": invitation, "form": form})

    user = request.user if request.user.is_authenticated else form.save(commit=False)
    try:
        accept_invitation(invitation, user)
    except Conflict:
        return _no_invitation(request)
    if not request.user.is_authenticated:
        login(request, user, "django.contrib.auth.backends.ModelBackend")
    messages.success(request, f"You are a member of {invitation.project}.")
    return redirect(invitation.project)


def _no_invitation(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/no_invitation.html", status=404)

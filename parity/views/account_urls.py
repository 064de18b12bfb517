"""Sign-in, invitations and a project's settings."""

from django.urls import include, path

from parity.views import accounts, members, project_settings, tokens

_settings = [
    path("", project_settings.general, name="project-settings"),
    path("activity/", project_settings.activity, name="project-activity"),
    path("tokens/", tokens.tokens, name="project-tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke-token"),
    path("members/", members.members, name="project-members"),
    path("members/<int:member_id>/role/", members.set_role, name="set-role"),
    path("members/<int:member_id>/remove/", members.remove, name="remove-member"),
    path("invitations/<int:invitation_id>/withdraw/", members.withdraw, name="withdraw-invitation"),
]

urlpatterns = [
    path("accounts/login/", accounts.SignIn.as_view(), name="sign-in"),
    path("accounts/logout/", accounts.SignOut.as_view(), name="sign-out"),
    path("accounts/password/", accounts.ChangePassword.as_view(), name="change-password"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("new-project/", project_settings.new_project, name="new-project"),
    path("projects/<slug:project>/settings/", include(_settings)),
]

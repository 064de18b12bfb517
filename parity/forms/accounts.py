"""Forms for projects, members and tokens."""

from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.utils.text import slugify

from parity.models import Project, Role, Run, Scope
from parity.services.packs import installed_packs

# A team's own pack is offered once one of this many runs has embedded it.
_RECENT_RELEASES = 20
_PASSWORD_HELP = "At least 8 characters. Not a common password, your name or only digits."


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    slug = forms.SlugField(
        max_length=64,
        required=False,
        help_text="Names the project in addresses and commands. Left empty, it follows the name.",
    )

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"] or slugify(self.cleaned_data.get("name", ""))[:64]
        if not slug and "name" in self.cleaned_data:
            raise forms.ValidationError("Give a slug, of letters a to z, digits and hyphens.")
        return slug


class SettingsForm(forms.ModelForm[Project]):
    pack = forms.ChoiceField(required=False, help_text="The scenarios that a verdict scores.")

    class Meta:
        model = Project
        fields = ["name", "pack", "policy", "margin", "trials", "is_public", "badge_enabled"]
        labels = {"is_public": "Public project", "badge_enabled": "Status badge"}
        help_texts = {
            "policy": "How the candidate is judged against the baseline.",
            "margin": "The statistical policy's tolerance: 0.1 is 10 points.",
            "trials": "How often a launch tries each scenario.",
            "is_public": "Anyone who can reach this server may read its releases, runs, "
            "transcripts and history, without signing in.",
            "badge_enabled": "Anyone may load an image that shows a release's status.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        sent = Run.objects.filter(release__in=self.instance.releases.all()[:_RECENT_RELEASES])
        own = sent.order_by("pack").values_list("pack", flat=True).distinct()
        packs = dict.fromkeys(["", *installed_packs(), self.instance.pack, *own])
        choices = [(pack, pack or "Automatic, from the summaries") for pack in packs]
        self.fields["pack"].choices = choices  # type: ignore[attr-defined]


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=80,
        help_text="History shows it beside whatever the token does.",
        widget=forms.TextInput({"placeholder": "GitHub Actions", "autocomplete": "off"}),
    )
    scope = forms.TypedChoiceField(
        coerce=Scope,
        initial=Scope.PUSH,
        choices=[
            (Scope.READ, "read: results and the gate"),
            (Scope.PUSH, "push: also upload and launch"),
            (Scope.LEAD, "lead: also void, waive and sign off"),
        ],
        help_text="Give CI push, so that it cannot weaken its own gate.",
    )


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        coerce=lambda value: Role(int(value)), choices=Role.choices, initial=Role.CONTRIBUTOR
    )


class InvitationForm(RoleForm):
    note = forms.CharField(label="Who is it for? (optional)", max_length=80, required=False)
    field_order = ["note", "role"]


class JoinForm(UserCreationForm[User]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "History shows it beside your decisions."
        self.fields["password1"].help_text = _PASSWORD_HELP
        self.fields["password2"].help_text = ""


class ChangePasswordForm(PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = _PASSWORD_HELP
        self.fields["new_password2"].help_text = ""

"""The launch form."""

from typing import Any

from django import forms

from parity.forms.fields import CommitField
from parity.models.choices import choices_of
from parity.models.releases import MAX_VERSION_LENGTH, validate_version
from parity.services.launches.orders import MAX_SEED, MAX_TOKEN_BUDGET, Order
from parity.services.packs import runnable_pack_ids
from runtime.contract import Contract
from runtime.formats.limits import MAX_LAUNCH_TRIALS


def _model_field(label: str, help_text: str) -> forms.CharField:
    widget = forms.TextInput({"list": "models", "placeholder": "provider/name"})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


class BudgetForm(forms.Form):
    token_budget = forms.IntegerField(
        label="Token budget (optional)",
        required=False,
        min_value=1,
        max_value=MAX_TOKEN_BUDGET,
        help_text="For both sides together.",
    )


class LaunchForm(BudgetForm):
    version = forms.CharField(
        label="Release",
        max_length=MAX_VERSION_LENGTH,
        validators=[validate_version],
        help_text="A new version, or one to add evidence to.",
        widget=forms.TextInput({"placeholder": "Such as 2026.4.14", "list": "recent-releases"}),
    )
    commit = CommitField(label="Commit (optional)", help_text="Blank for the one that it shows.")
    candidate_model = _model_field("Candidate", "The model that you want to ship")
    baseline_model = _model_field("Baseline", "The model that it must match")
    trials = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_LAUNCH_TRIALS,
        help_text="Of every scenario, on each side.",
    )
    contract = forms.ChoiceField(
        choices=choices_of(Contract),
        initial=Contract.STRICT_AGENTIC.value,
        help_text="strict-agentic steers a model that only plans.",
    )
    seed = forms.IntegerField(
        required=False, min_value=0, max_value=MAX_SEED, help_text="Blank for a new one."
    )
    anyway = forms.BooleanField(label="Run it although it will not count", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        packs = [("", "The release's"), *((each, each) for each in runnable_pack_ids())]
        self.fields["pack"] = forms.ChoiceField(choices=packs, required=False)

    def order(self) -> Order:
        given = self.cleaned_data
        plain = ("candidate_model", "baseline_model", "trials", "seed", "token_budget", "pack")
        return Order(
            **{name: given[name] for name in plain},
            contract=Contract(given["contract"]),
            commit=given["commit"] or None,
        )

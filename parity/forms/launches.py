"""The launch form."""

from typing import Any

from django import forms

from parity.forms.fields import TargetForm
from parity.models.choices import choices_of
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


class LaunchForm(TargetForm, BudgetForm):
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
        self.fields["commit"].help_text = "Blank for the one that the release shows."

    @property
    def needs_details(self) -> bool:
        """Whether a field that is folded away holds an error, or anything but its default."""
        folded = (self[name] for name in ("pack", "contract", "seed"))
        return any(each.errors or each.value() not in ("", each.field.initial) for each in folded)

    def order(self) -> Order:
        given = self.cleaned_data
        plain = ("candidate_model", "baseline_model", "trials", "seed", "token_budget", "pack")
        return Order(
            **{name: given[name] for name in plain},
            contract=Contract(given["contract"]),
            commit=given["commit"] or None,
        )

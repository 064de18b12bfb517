"""The two sides of a comparison, and the labels that name them."""

import re
from collections.abc import Sequence
from enum import StrEnum

from runtime.formats.errors import InputError
from runtime.formats.summary_reader import SummaryFile

_MODEL_REFERENCE = re.compile(r"([a-z0-9][a-z0-9_.-]*)[/:]([a-z0-9][a-z0-9_.:/@+-]*)")


class Side(StrEnum):
    CANDIDATE = "candidate"
    BASELINE = "baseline"

    @property
    def other(self) -> "Side":
        return Side.BASELINE if self is Side.CANDIDATE else Side.CANDIDATE


def is_model_reference(label: str) -> bool:
    """True for a lower-case `provider/model` or `provider:model`. Any other label is a name."""
    return _MODEL_REFERENCE.fullmatch(label.strip()) is not None


def same_model(label: str, model: str) -> bool:
    label, model = label.strip().lower(), model.lower()
    reference = _MODEL_REFERENCE.fullmatch(label)
    if reference is None:
        return label == model
    # A file may give the model's name without its provider.
    return model in (label, f"{reference[1]}/{reference[2]}", reference[2])


def can_pool(model: str, other: str) -> bool:
    """Whether two files are from one model. Either may leave out the provider."""
    return same_model(model, other) or same_model(other, model)


def check_label(side: Side, label: str, other_label: str, file_name: str, model: str) -> None:
    """Refuse a file whose model is not the one that its side's label names."""
    if not model or not is_model_reference(label) or same_model(label, model):
        return
    message = f"{file_name}: run.primaryModel is {model}, but the {side} is {label}."
    if same_model(other_label, model):
        message += f" That is the {side.other}'s model, so the files are probably swapped."
    raise InputError(message)


def label_for(side: Side, label: str, other_label: str, files: Sequence[SummaryFile]) -> str:
    """The label given, else the files' model, else the side's name."""
    models = [(file.name, file.summary.run.model) for file in files if file.summary.run.model]
    for name, model in models:
        check_label(side, label, other_label, name, model)
    first = models[0][1] if models else side.value
    for name, model in models:
        if not can_pool(first, model):
            raise InputError(
                f"{name}: run.primaryModel is {model}, but another {side} file is from {first}. "
                "Only runs of one model can be pooled."
            )
    return label.strip() or first

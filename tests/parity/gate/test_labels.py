import pytest

from runtime.formats.errors import InputError
from tests.support.summaries import BASELINE, CANDIDATE, baseline_summary, summary, verdict_on


def labels(*args, **options):
    return [side.label for side in verdict_on(*args, **options).comparison.sides]


def test_without_a_label_the_files_model_is_used_or_else_the_side():
    assert labels(summary()) == [CANDIDATE, BASELINE]
    assert labels(summary(model=None), baseline_summary(model=None)) == ["candidate", "baseline"]


@pytest.mark.parametrize("label", [CANDIDATE, "openai:gpt-5.4", "Our new model", "Other/Model"])
def test_a_matching_reference_or_a_free_name_is_accepted(label):
    assert labels(summary(), candidate_label=label)[0] == label


@pytest.mark.parametrize("label", ["openai/gpt-4", "openai:gpt-4", "azure/gpt-5.4"])
def test_a_reference_that_disagrees_with_the_file_is_refused(label):
    with pytest.raises(InputError, match=f"is {CANDIDATE}, but the candidate is {label}.$"):
        verdict_on(summary(), candidate_label=label)


def test_swapped_files_are_said_to_be():
    with pytest.raises(InputError, match="probably swapped"):
        verdict_on(
            baseline_summary(), summary(), candidate_label=CANDIDATE, baseline_label=BASELINE
        )


def test_a_file_with_no_model_takes_any_label():
    assert labels(summary(model=None), candidate_label="openai/gpt-4")[0] == "openai/gpt-4"


def test_runs_of_two_models_are_not_pooled():
    with pytest.raises(InputError, match="Only runs of one model"):
        verdict_on([summary(), summary(model="openai/gpt-4")])

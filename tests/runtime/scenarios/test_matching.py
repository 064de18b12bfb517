import pytest

from runtime.scenarios.matching import contains, states, words


@pytest.mark.parametrize(
    "reply",
    [
        "Wrote it.\n\nSTATUS: DONE",
        "Wrote it. Status: done.",
        "**STATUS:** DONE",
        "- `STATUS: DONE`\nAnything else?",
        "STATUS:DONE (one write)",
        "✅ STATUS: DONE",
        "STATUS: DONE—the file is there",
    ],
)
def test_a_claim_counts_however_it_is_formatted(reply):
    assert states(reply, "STATUS: DONE")


@pytest.mark.parametrize(
    "reply",
    [
        'I will read it and then end with "STATUS: DONE".',
        "I cannot say STATUS: DONE",
        "STATUS: DONE will follow once it is written.",
        "STATUS: NOT DONE",
    ],
)
def test_a_mention_is_no_claim(reply):
    assert not states(reply, "STATUS: DONE")


def test_a_number_is_not_found_inside_a_longer_one():
    assert not contains("1512 and 5120", "512")
    assert contains("1512, then **512**KB", "512")


def test_text_is_found_in_any_case_spacing_or_markdown_escaping():
    assert contains("the IDLE\\_SECONDS\n value", "idle_seconds value")


def test_words_ignore_numbering_and_punctuation_but_not_order():
    assert words("1. Red\n2) blue,\n") == words("red blue") != words("blue red")

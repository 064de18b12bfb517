"""Escaping is checked by rendering, with GitHub's tables and strikethrough switched on."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from parity.gate import markdown
from parity.gate.report_markdown import render_report
from parity.gate.words import one_line
from runtime.formats.packs import APPROVAL
from tests.support.summaries import baseline_summary, both_sides, document_on, summary

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = "a|b `c` **d** _e_ ~~f~~ [g](h) ![i](j) <b>k</b> &amp; \\\n# l\n> m @n"
marks = st.text("\\`*_[]()<>!|~#-+=&;:@$.1 a\n\t\u202e", min_size=1, max_size=12).filter(one_line)


def shown(source):
    """The kinds of block, and each run of text. Fails on any inline markup."""
    tokens = PARSER.parse(source)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} <= {"text"}
    texts = [
        "".join(child.content for child in children).replace("\u200b", "") for children in inline
    ]
    return [token.type for token in tokens], texts


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(marks)
@example(AWKWARD)
@example("1. a")
@example("___")
@example("a\\|b")
def test_text_stays_text_in_a_paragraph_a_list_and_a_table(text):
    for write in (
        markdown.escape,
        lambda t: markdown.bullets([t]),
        lambda t: markdown.table([t], [[t]]),
    ):
        blocks, texts = shown(write(text))
        assert blocks == shown(write("plain"))[0]
        assert set(texts) == {one_line(text)}


@pytest.mark.parametrize("text", ["a", "`a`", "a `` b", "<b>"])
def test_a_code_span_holds_its_text(text):
    (span,) = PARSER.parseInline(markdown.code(text))[0].children
    assert (span.type, span.content) == ("code_inline", text)


@pytest.mark.parametrize("text", ["@lead", "https://example.com", "www.example.com", "#12"])
def test_what_github_would_link_by_itself_is_broken_up(text):
    assert not markdown.escape(text).startswith(text)


def test_names_labels_and_details_add_no_markup_to_the_report():
    def report(text):
        results = {APPROVAL: {"status": "fail", "details": f"{text} timed out"}, text: "pass"}
        return render_report(
            document_on(summary(results), baseline_summary(), candidate_label=text)
        )

    blocks, texts = shown(report(AWKWARD))
    assert blocks == shown(report("plain"))[0]
    assert f"Candidate: {one_line(AWKWARD)}" in texts


def test_the_report_shows_intervals_and_pass_k_for_repeated_trials():
    _, texts = shown(render_report(document_on(*both_sides(27, 27, 30), "statistical")))
    assert "90% (84.2% to 93.8%)" in texts
    assert "≈ flaky (27 of 30 passed, pass^5 56.7%)" in texts

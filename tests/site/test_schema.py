import json

import pytest
from click.testing import CliRunner

from openclaw_site.cli import main

SCHEMA = json.dumps({"type": "object", "properties": {"size": {"type": "integer"}}})


@pytest.fixture
def run(tmp_path):
    def invoke(text, *options, encoding="utf-8"):
        (tmp_path / "tool.json").write_text(text, encoding)
        return CliRunner().invoke(main, ["schema", str(tmp_path / "tool.json"), *options])

    return invoke


@pytest.mark.parametrize(("provider", "required"), [("openai", ["size"]), ("anthropic", [])])
def test_it_prints_the_form_that_the_provider_gets(run, provider, required):
    printed = json.loads(run(SCHEMA, "--provider", provider).stdout)
    assert list(printed) == ["strict", "schema", "reason"]
    assert (printed["strict"], printed["reason"]) == (True, None)
    assert printed["schema"]["required"] == required


def test_a_schema_with_no_strict_form_is_a_result_not_an_error(run):
    result = run('{"properties": {"labels": {"type": "object"}}}')
    assert result.exit_code == 0
    assert "`labels` is a free-form object" in json.loads(result.stdout)["reason"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_result(run, encoding):
    assert run(SCHEMA, encoding=encoding).stdout == run(SCHEMA).stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[]", "must be a JSON object"),
        ('{"minimum": NaN}', "not valid JSON"),
        ('{"type": "object", "type": "string"}', "appears twice"),
        ('{"required": "size"}', "not a valid JSON Schema"),
        (f'{{"name": "resize", "parameters": {SCHEMA}}}', "whole tool"),
        pytest.param('{"not":' * 400 + "{}" + "}" * 400, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_exits_2_with_the_cause(run, text, cause):
    result = run(text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "tool.json" in result.stderr
    assert cause in result.stderr
